import { BadRequest } from '../controllers/requests.js';
import { isTooDeep, MAX_DEPTH } from '../model/json.js';
import { decodeFile } from '../model/text.js';

/** Reads JSON as editors save it. */
export function parseBody(bytes: Buffer): unknown {
  const body = parse(decodeFile(bytes));
  if (isTooDeep(body)) throw new BadRequest(`The body is nested deeper than the limit of ${MAX_DEPTH} levels.`);
  return body;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the body.
    const position = /position (\d+)/.exec((error as Error).message)?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new BadRequest(
      text.trim() ? `The body is not valid JSON${where}.` : 'The body is empty. Send a JSON object.',
    );
  }
}
