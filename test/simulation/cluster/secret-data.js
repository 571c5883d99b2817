import { overTheWire } from './api-server.js';

export const decoded = (secret) =>
  Object.fromEntries(Object.entries(secret?.data ?? {}).map(([key, value]) => [key, atob(value)]));

/** A merge patch of a Secret's data, in which undefined removes a key. */
export function patchSecret(api, secret, entries) {
  const encoded = Object.entries(entries).map(([key, value]) => [key, value && btoa(value)]);
  api.update({ ...secret, data: overTheWire({ ...secret.data, ...Object.fromEntries(encoded) }) });
}
