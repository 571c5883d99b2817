// Checks a hook's body against the schemas, without changing it.
import type { KubeObject, ObjectGroups } from '../model/generated.js';
import { kindInGroup, ObjectSet } from '../model/objects.js';
import { fieldPath, findSchemaFault } from '../model/schemas.js';
import { quote } from '../model/text.js';

/** The kinds that are read beyond their metadata. A Secret's data and a ProxyClass's spec are read defensively. */
const SCHEMAS = new Map([
  ['ClusterConfig', 'cluster-config.json'],
  ['ConfigMap', 'kubernetes.json#/definitions/ConfigMap'],
  ['Exposure', 'exposure.json'],
  ['PoolAddress', 'pool-address.json'],
  ['Service', 'kubernetes.json#/definitions/Service'],
  ['StatefulSet', 'kubernetes.json#/definitions/StatefulSet'],
]);

const NAME_PART = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;

export class BadRequest extends Error {}

export function check(schema: string, value: unknown, field: string): void {
  const fault = findSchemaFault(schema, value, field);
  if (fault) throw new BadRequest(`${fault}.`);
}

/** The handler for the object's kind, once the object has passed that kind's schema. */
export function handlerFor<Handler extends { kind: string; schema: string }>(
  handlers: readonly Handler[],
  object: KubeObject,
  field: string,
): Handler {
  const handler = handlers.find(({ kind }) => kind === object.kind);
  if (!handler) {
    throw new BadRequest(
      `${field}.kind is ${quote(object.kind ?? '')}, but it must be one of ${handlers.map(({ kind }) => kind).join(', ')}.`,
    );
  }
  check(handler.schema, object, field);
  // Names go into DNS names, labels and URLs.
  if (!object.metadata.name.split('.').every((part) => NAME_PART.test(part))) {
    throw new BadRequest(`${field}.metadata.name must be lower-case letters, digits, dashes and dots.`);
  }
  return handler;
}

export function objectsIn(groups: ObjectGroups | undefined, field: string): ObjectSet {
  for (const [group, members] of Object.entries(groups ?? {})) {
    for (const [key, object] of Object.entries(members ?? {})) {
      const schema = SCHEMAS.get(kindInGroup(group, object));
      if (schema && findSchemaFault(schema, object, '')) check(schema, object, fieldPath(fieldPath(field, group), key));
    }
  }
  return ObjectSet.fromGroups(groups);
}
