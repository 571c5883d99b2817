import { BadRequest } from '../controllers/requests.js';
import { decodeFile } from '../model/text.js';

/** Takes any content type, since curl sends files as forms, and files as editors save them. */
export function parseBody(bytes: Buffer): unknown {
  const text = bytes[0] === 0x7b ? bytes.toString() : decodeFile(bytes);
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
