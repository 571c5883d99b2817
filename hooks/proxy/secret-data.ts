import type { Secret } from '../model/generated.js';
import { asRecord, asString } from '../model/json.js';

export function encode(text: string): string {
  return Buffer.from(text).toString('base64');
}

export function readKey(secret: Secret | undefined, key: string): string | undefined {
  const value = asString(asRecord(secret?.data)[key]);
  return value && Buffer.from(value, 'base64').toString();
}
