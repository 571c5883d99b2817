// Deletes the dependents of deleted owners and the contents of deleted namespaces, in no fixed order.
import { controllerUid, hasFinalizer, isDeleted } from '../../stand-in/reconcile/objects.js';
import { FOREGROUND } from './api-server.js';

export const NAMESPACE_FINALIZER = 'kubernetes';

export function collectGarbage({ clock, random }, api) {
  let scheduled = false;

  function chores() {
    const objects = api.everything();
    const byUid = new Map(objects.map((object) => [object.metadata.uid, object]));
    const dependents = ({ metadata }) => objects.filter((object) => controllerUid(object) === metadata.uid);
    const blocks = ({ metadata }) => metadata.ownerReferences.some(({ blockOwnerDeletion }) => blockOwnerDeletion);
    const isEmpty = (namespace) => objects.every(({ metadata }) => metadata.namespace !== namespace.metadata.name);

    return objects.flatMap((object) => {
      if (isDeleted(object)) {
        if (object.kind === 'Namespace' && isEmpty(object)) return () => api.dropFinalizer(object, NAMESPACE_FINALIZER);
        const unblocked = hasFinalizer(object, FOREGROUND) && !dependents(object).some(blocks);
        return unblocked ? () => api.dropFinalizer(object, FOREGROUND) : [];
      }
      const owner = byUid.get(controllerUid(object));
      if (owner && hasFinalizer(owner, FOREGROUND)) {
        return () => api.delete(object, { propagationPolicy: dependents(object).length ? 'Foreground' : 'Background' });
      }
      const { namespace } = object.metadata;
      const doomed = (controllerUid(object) && !owner) || (namespace && !api.acceptsCreation(namespace));
      return doomed ? () => api.delete(object) : [];
    });
  }

  function schedule() {
    if (scheduled) return;
    scheduled = true;
    clock.after(random.between(20, 600), () => {
      scheduled = false;
      for (const chore of chores()) {
        if (random.chance(0.6)) chore();
        schedule();
      }
    });
  }

  api.watch(undefined, (before, after) => {
    if (!before || !after || isDeleted(after) || controllerUid(before) !== controllerUid(after)) schedule();
  });
}
