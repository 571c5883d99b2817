// Makes the cluster's children match a hook's reply.
import { isDeepStrictEqual } from 'node:util';
import { updatedChild, withLastApplied } from './merge.js';
import { isDeleted, objectKey, sameType, withOwner } from './objects.js';
import { CONFLICT, NOT_FOUND, tolerating } from './store.js';

function remove(store, child) {
  const options = { preconditions: { uid: child.metadata.uid }, propagationPolicy: 'Background' };
  return tolerating([NOT_FOUND], () => store.delete(child, options));
}

function create(store, parent, wanted) {
  // "Already exists" is swallowed, whoever owns the other object.
  return tolerating([CONFLICT], () => store.create(withOwner(withLastApplied(wanted, wanted), parent)));
}

/** Observed objects are never modified, so one that matched a reply still matches the same reply. */
const matched = new WeakMap();

function update(store, method, observed, wanted) {
  const text = JSON.stringify(wanted);
  if (matched.get(observed) === text) return;
  const updated = updatedChild(observed, wanted);
  if (isDeleted(observed) || isDeepStrictEqual(updated, observed)) return void matched.set(observed, text);
  if (method === 'Recreate') return remove(store, observed);
  if (method === 'InPlace') return tolerating([NOT_FOUND, CONFLICT], () => store.update(updated));
}

/** Deletes first, then creates and updates. One failure stops no other write; all are thrown together at the end. */
export async function applyChildren({ store, childTypes, parent, observed, wanted }) {
  const byKey = (objects) => new Map(objects.map((object) => [objectKey(object), object]));
  const [observedByKey, wantedByKey] = [byKey(observed), byKey(wanted)];
  const failures = [];
  const attempt = async (write) => {
    try {
      await write();
    } catch (error) {
      failures.push(error.message);
    }
  };

  for (const [key, child] of observedByKey) {
    if (!wantedByKey.has(key) && !isDeleted(child)) await attempt(() => remove(store, child));
  }
  for (const [key, child] of wantedByKey) {
    const method = childTypes.find((type) => sameType(type, child))?.updateStrategy?.method;
    const existing = observedByKey.get(key);
    await attempt(() => (existing ? update(store, method, existing, child) : create(store, parent, child)));
  }
  if (failures.length) throw new Error(`can't reconcile children of ${objectKey(parent)}: ${failures.join('; ')}`);
}
