// Parses a request's JSON, within limits on its depth and its number of items.
import { MAX_DEPTH, parseJson } from '../model/json.js';
import { decodeFile, findEncodingProblem } from '../model/text.js';
import { BadRequest } from './requests.js';

/** Counts keys, values, objects and lists together. At this limit, the costliest body takes 170 MiB of heap. */
export const MAX_ITEMS = 1_500_000;

export const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\,:[]{}');

/**
 * An object's `managedFields` as Metacontroller writes them, which hold no other list. They are a third of a request and
 * the slowest part to parse, and no hook reads them. The quotes keep this from matching inside a string.
 */
const MANAGED_FIELDS = /,"managedFields":\[[^"[\]]*(?:"[^"\\]*(?:\\.[^"\\]*){0,1000}"[^"[\]]*){0,10000}\]/g;

/** Parses JSON in UTF-8, or UTF-16 with a BOM. For one part of a body, `items` is what is left of the limit. */
export function parseBody(bytes: Buffer, items = MAX_ITEMS): { value: unknown; items: number } {
  const text = textOf(bytes);
  return { items: countItems(text, items), value: parse(text) };
}

/** For a body with fewer bytes than MAX_ITEMS, whose items need no counting. `parseBody` says what is wrong with it. */
export function parseSmallBody(bytes: Buffer): unknown {
  return parseJson(textOf(bytes)) ?? parseBody(bytes).value;
}

function textOf(bytes: Buffer): string {
  const text = decodeFile(bytes);
  const problem = findEncodingProblem(bytes, text);
  if (problem) throw new BadRequest(`The body ${problem}`);
  return text.replace(MANAGED_FIELDS, '');
}

/** Checks the limits on the text, since a body of brackets takes over 20 times its size once parsed. */
export function countItems(text: string, limit: number): number {
  let depth = 0;
  let items = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) index = endOfString(text, index);
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if (code === COMMA || code === COLON) items++;
    else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      depth++;
      items++;
    }
    if (depth > MAX_DEPTH) throw new BadRequest(`The body is nested deeper than the limit of ${MAX_DEPTH} levels.`);
    if (items > limit) throw new BadRequest(`The body has more than the limit of ${MAX_ITEMS} keys and values.`);
  }
  return items;
}

function endOfString(text: string, opening: number): number {
  for (let end = text.indexOf('"', opening + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(end - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // Do not pass the parser's message on: it quotes the body.
    const position = /position (\d+)/.exec((error as Error).message)?.[1];
    const where = position ? ` at line ${lineAt(text, Number(position))}` : '';
    throw new BadRequest(
      text.trim() ? `The body is not valid JSON${where}.` : 'The body is empty. Send a JSON object.',
    );
  }
}

/** Counts without splitting, since millions of lines would fill the heap too. */
function lineAt(text: string, position: number): number {
  let line = 1;
  for (let index = 0; index < position; index++) if (text[index] === '\n') line++;
  return line;
}
