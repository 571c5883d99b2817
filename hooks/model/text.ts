// Values as people type or save them: padded, quoted twice, with a byte-order mark, in any case.

const INVISIBLE = /[\u200B-\u200D\u2060\uFEFF]/g;
const QUOTED = /^["'\u201C\u2018](.*)["'\u201D\u2019]$/s;
const TRUE_WORDS = new Set(['true', 't', 'yes', 'y', 'on', '1', 'enabled']);
const FALSE_WORDS = new Set(['false', 'f', 'no', 'n', 'off', '0', 'disabled']);

export function clean(text: string): string {
  return text.replace(INVISIBLE, '').trim().replace(QUOTED, '$1').trim();
}

export function parseBoolean(text: string): boolean | undefined {
  const word = text.toLowerCase();
  if (TRUE_WORDS.has(word)) return true;
  return FALSE_WORDS.has(word) ? false : undefined;
}

export function parseInteger(text: string): number | undefined {
  return /^\+?\d{1,9}$/.test(text) ? Number(text) : undefined;
}

/** Takes `a,b`, `a b`, one per line, or a JSON or YAML list. */
export function parseList(text: string): string[] {
  const items = text.replace(/^[ \t]*- /gm, '').split(/[\s,;[\]"'\u2018\u2019\u201C\u201D]+/);
  return [...new Set(items.map((item) => item.replace(/^tag:/i, 'tag:')))].filter(Boolean);
}

/** Windows tools save UTF-16 when output is redirected. With no byte-order mark, its zero bytes give it away. */
export function decodeFile(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || second === 0) return new TextDecoder('utf-16le').decode(bytes);
  if ((first === 0xfe && second === 0xff) || first === 0) return new TextDecoder('utf-16be').decode(bytes);
  return bytes.toString().replace(/^\uFEFF/, '');
}

export function truncate(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit)}…` : text;
}

/** Someone's text, made safe and short enough to show in a message. */
export function quote(text: string): string {
  return JSON.stringify(truncate(text, 80));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
