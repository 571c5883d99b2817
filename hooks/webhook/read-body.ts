// Reads a request's body. Metacontroller sends every related object, and tenants decide how many there are.
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { KubeObject } from '../model/generated.js';
import { asRecord, isRecord } from '../model/json.js';
import { Annotation } from '../model/keys.js';
import { GatewayAbridger } from './abridge-gateway.js';
import { Abridger } from './abridge.js';
import { countItems, MAX_ITEMS, parseBody, parseSmallBody } from './body.js';
import { BODY_LIMIT, TooLarge } from './errors.js';
import { BadRequest } from './requests.js';
import { Splitter } from './splitter.js';

/** A body up to this size is parsed in one piece. It is too small to reach any of the abridgers' limits. */
const WHOLE_BYTES = 1024 * 1024;

export async function readBody(stream: Readable): Promise<unknown> {
  const large = new LargeBody();
  const chunks: Buffer[] = [];
  let bytes = 0;
  await consume(stream, (chunk) => {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > WHOLE_BYTES) for (const one of chunks.splice(0)) large.write(one);
  });
  return bytes > WHOLE_BYTES ? large.end() : parseSmallBody(Buffer.concat(chunks));
}

/** Avoids `for await`: leaving that loop early destroys the socket, so the error reply could not be sent. */
function consume(stream: Readable, take: (chunk: Buffer) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    const onData = (chunk: Buffer): void => {
      try {
        take(chunk);
      } catch (error) {
        stream.off('data', onData);
        reject(error instanceof Error ? error : new Error(String(error)));
      }
    };
    finished(stream.on('data', onData)).then(resolve, () => {
      reject(new BadRequest('The body ended before it was whole.'));
    });
  });
}

/** Parses one object at a time, and keeps only what the hooks read. */
class LargeBody {
  readonly #splitter = new Splitter((path, bytes) => {
    this.#take(path, bytes);
  });
  readonly #abridgers = [new Abridger(), new GatewayAbridger()];
  readonly #kept: { path: string[]; object: unknown }[] = [];
  #bytes = 0;
  #items = 0;

  write(chunk: Buffer): void {
    this.#splitter.write(chunk);
    if (this.#bytes + this.#splitter.bytes > BODY_LIMIT) throw new TooLarge();
  }

  end(): unknown {
    const body = parseBody(Buffer.concat(this.#splitter.rest), MAX_ITEMS - this.#items).value;
    if (!isRecord(body)) return body;
    // No prototype, so that a key such as `__proto__` is harmless.
    const parts = Object.create(null) as Record<string, unknown>;
    for (const { path, object } of [...this.#kept, ...this.#abridgers.flatMap((one) => one.finish())]) {
      const holder = path.slice(0, -1).reduce((map, key) => (map[key] ??= Object.create(null)) as typeof map, parts);
      holder[path.at(-1) ?? ''] = object;
    }
    return { ...body, ...parts };
  }

  #take(path: string[], bytes: Buffer): void {
    const { value, items } = parseBody(bytes, MAX_ITEMS - this.#items);
    const metadata = asRecord(asRecord(value).metadata);
    const isParent = path.length === 1;
    // The last-applied annotation is as large as the rest of the object. The hooks read it only on other kinds of children.
    if (path[0] === 'related' || /^(PoolAddress|Secret)\./.test(path[1] ?? ''))
      Reflect.deleteProperty(asRecord(metadata.annotations), Annotation.lastApplied);
    if (this.#abridgers.some((one) => one.offer(path, value as KubeObject))) return;
    const text = isParent ? undefined : JSON.stringify(value);
    this.#kept.push({ path, object: value });
    this.#bytes += text?.length ?? bytes.length;
    this.#items += text === undefined ? items : countItems(text, MAX_ITEMS);
  }
}
