// Metacontroller's three-way merge, with the flaws that hooks have to live with.
import { isMap, withAnnotation } from './objects.js';

export const LAST_APPLIED = 'metacontroller.k8s.io/last-applied-configuration';

const GUESSED_LIST_KEYS = ['containerPort', 'port', 'mountPath', 'name', 'uid', 'ip', 'path'];
const SERVER_METADATA = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
];

const asMap = (value) => (isMap(value) ? value : {});
const asList = (value) => (Array.isArray(value) ? value : []);

function mergeMaps(observed, previous, wanted) {
  const kept = Object.entries(observed).filter(([key]) => !Object.hasOwn(previous, key));
  const set = Object.entries(wanted).map(([key, value]) => [key, merge(observed[key], previous[key], value)]);
  return Object.fromEntries([...kept, ...set]);
}

// Items that share a key collapse into the last of them, and observed items keep their places.
function mergeLists(observed, previous, wanted) {
  const items = [...observed, ...previous, ...wanted];
  const field = GUESSED_LIST_KEYS.find((candidate) => items.every((item) => isMap(item) && candidate in item));
  if (!field) return wanted;
  const keyOf = (item) => String(item[field]);
  const index = (list) => Object.fromEntries(list.map((item) => [keyOf(item), item]));
  const merged = mergeMaps(index(observed), index(previous), index(wanted));
  const oldKeys = observed.map(keyOf).filter((key) => Object.hasOwn(merged, key));
  const newKeys = new Set(wanted.map(keyOf).filter((key) => !oldKeys.includes(key)));
  return [...oldKeys, ...newKeys].map((key) => merged[key]);
}

/** Sets what is wanted, removes what was wanted previously and no longer is, and keeps what others wrote. */
export function merge(observed, previous, wanted) {
  if (isMap(observed)) return mergeMaps(observed, asMap(previous), asMap(wanted));
  if (Array.isArray(observed)) return mergeLists(observed, asList(previous), asList(wanted));
  return wanted;
}

// Go sorts keys, so their order in a reply is never a change.
const sortedJson = (object) =>
  JSON.stringify(object, (_, value) =>
    isMap(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );

export function withLastApplied(object, wanted) {
  const record = structuredClone(wanted);
  delete record.metadata.annotations?.[LAST_APPLIED];
  return withAnnotation(object, LAST_APPLIED, sortedJson(record));
}

function restore(target, source, field) {
  if (field in source) target[field] = source[field];
  else delete target[field];
}

/** What an observed child should become. Its status and the server's metadata are never applied. */
export function updatedChild(observed, wanted) {
  const previous = JSON.parse(observed.metadata.annotations?.[LAST_APPLIED] || '{}');
  const child = withLastApplied(merge(observed, previous, wanted), wanted);
  restore(child, observed, 'status');
  for (const field of SERVER_METADATA) restore(child.metadata, observed.metadata, field);
  return child;
}
