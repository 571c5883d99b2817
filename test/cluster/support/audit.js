// The API server's audit log: every write, and every request of a ServiceAccount.
import { createReadStream, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { inClusterDirectory } from './cluster.js';

const LOG = inClusterDirectory('logs/audit.jsonl');
const WRITE_VERBS = ['create', 'update', 'patch', 'delete', 'deletecollection'];
// These are questions sent by POST; nothing is stored.
const QUESTION_GROUPS = ['authentication.k8s.io', 'authorization.k8s.io'];

export const serviceAccountUser = (namespace, name) => `system:serviceaccount:${namespace}:${name}`;

/** The present end of the log. The mark 0 is its start. */
export const auditMark = () => statSync(LOG).size;

const fits = (value, wanted) => (wanted instanceof RegExp ? wanted.test(value ?? '') : [wanted].flat().includes(value));

/**
 * Requests since the mark, as `{ time, user, verb, code, group, resource, subresource, namespace, name }`. The filter
 * gives any of those fields a value, a list of values or a RegExp.
 */
export async function requestsSince(mark, filter = {}) {
  const lines = (await text(createReadStream(LOG, { start: mark }))).split('\n');
  return lines
    .slice(0, -1)
    .filter((line) => line.startsWith('{"kind":"Event"'))
    .map((line) => {
      const { requestReceivedTimestamp: time, user, verb, responseStatus, objectRef = {} } = JSON.parse(line);
      const { apiGroup: group = '', resource, subresource, namespace, name } = objectRef;
      const code = responseStatus?.code;
      return { time, user: user.username, verb, code, group, resource, subresource, namespace, name };
    })
    .filter((request) => Object.entries(filter).every(([field, wanted]) => fits(request[field], wanted)));
}

/** Attempted writes, by default those of any ServiceAccount: Metacontroller, the hooks and the proxies. */
export async function writesSince(mark, filter) {
  const writes = await requestsSince(mark, { user: /^system:serviceaccount:/, verb: WRITE_VERBS, ...filter });
  return writes.filter(({ group }) => !QUESTION_GROUPS.includes(group));
}

/** Requests of ServiceAccounts that met a 403, from RBAC or from admission. */
export const refusalsSince = (mark, filter) =>
  requestsSince(mark, { user: /^system:serviceaccount:/, code: 403, ...filter });
