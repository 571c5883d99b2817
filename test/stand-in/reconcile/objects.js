// Questions about Kubernetes objects that both kinds of controller ask.

export const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

export const sameType = (a, b) => a.apiVersion === b.apiVersion && a.kind === b.kind;

export const groupKey = ({ kind, apiVersion }) => `${kind}.${apiVersion}`;
export const memberKey = ({ metadata: { namespace, name } }) => (namespace ? `${namespace}/${name}` : name);
export const objectKey = (object) => `${groupKey(object)} ${memberKey(object)}`;

/** The shape of `children`, `attachments` and `related` in a v2 request. Every type has a group, even if empty. */
export function grouped(types, objects) {
  const groups = Object.fromEntries(types.map((type) => [groupKey(type), {}]));
  for (const object of objects) groups[groupKey(object)][memberKey(object)] = object;
  return groups;
}

export const isDeleted = (object) => Boolean(object.metadata.deletionTimestamp);
export const hasFinalizer = (object, name) => object.metadata.finalizers?.includes(name) ?? false;
export const controllerUid = (object) => object.metadata.ownerReferences?.find((owner) => owner.controller)?.uid;

/** A cluster-scoped parent reaches into every namespace. */
export const inReach = (parent, object) =>
  !parent.metadata.namespace || parent.metadata.namespace === object.metadata.namespace;

export function withOwner(object, { apiVersion, kind, metadata: { name, uid } }) {
  const owners = object.metadata.ownerReferences ?? [];
  if (owners.some((owner) => owner.uid === uid)) return object;
  const owner = { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
  return withMetadata(object, { ownerReferences: [...owners, owner] });
}

export const withMetadata = (object, fields) => ({ ...object, metadata: { ...object.metadata, ...fields } });

export const withAnnotation = (object, key, value) =>
  withMetadata(object, { annotations: { ...object.metadata.annotations, [key]: value } });

const OPERATORS = {
  In: (value, values) => values.includes(value),
  NotIn: (value, values) => !values.includes(value),
  Exists: (value) => value !== undefined,
  DoesNotExist: (value) => value === undefined,
};

/** Whether a label selector matches. An absent one matches everything. */
export function selects(selector, labels = {}) {
  return (
    Object.entries(selector?.matchLabels ?? {}).every(([key, value]) => labels[key] === value) &&
    (selector?.matchExpressions ?? []).every(({ key, operator, values }) => OPERATORS[operator](labels[key], values))
  );
}
