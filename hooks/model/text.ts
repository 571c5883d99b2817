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

/** Takes `a,b`, `a b`, one per line, or a JSON or YAML flow list. */
export function parseList(text: string): string[] {
  return text.split(/[\s,;[\]"']+/).filter(Boolean);
}

/** Windows tools save UTF-16, with a byte-order mark, when output is redirected to a file. */
export function decodeFile(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);
  return new TextDecoder().decode(bytes);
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
