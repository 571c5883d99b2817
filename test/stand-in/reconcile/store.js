/**
 * All that reconciling needs of a cluster. Any method may return a promise. A failed write throws an error with the
 * HTTP `code`. Objects handed out are never modified.
 *
 * @typedef {object} Store
 * @property {Function} describe `({ apiVersion, kind | resource })` to `{ apiVersion, kind, resource, namespaced }`
 * @property {Function} cached `(type)` to every object of that type; may be stale
 * @property {Function} get `(object)` to its live version, or undefined
 * @property {Function} create `(object)`
 * @property {Function} update `(object, { subresource })` to the stored object; 409 on a stale resourceVersion
 * @property {Function} delete `(object, deleteOptions)`
 */

export const NOT_FOUND = 404;
export const CONFLICT = 409;
const ATTEMPTS = 4;

/** Resolves to undefined where the write fails with one of the codes. */
export async function tolerating(codes, write) {
  try {
    return await write();
  } catch (error) {
    if (!codes.includes(error.code)) throw error;
  }
}

/** Reads the live object and writes `edit(live)`, unless that is undefined. Tries again after a conflict. */
export async function editLive(store, object, edit, options) {
  for (let attempt = 1; ; attempt++) {
    const live = await store.get(object);
    if (live?.metadata.uid !== object.metadata.uid) {
      throw Object.assign(new Error(`${object.kind} ${object.metadata.name} is gone`), { code: NOT_FOUND });
    }
    const edited = edit(live);
    if (!edited) return live;
    const stored = await tolerating(attempt < ATTEMPTS ? [CONFLICT] : [], () => store.update(edited, options));
    if (stored) return stored;
  }
}

export const cachedOfAll = async (store, types) => (await Promise.all(types.map((type) => store.cached(type)))).flat();
