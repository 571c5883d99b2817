// What is particular to a DecoratorController: it marks its attachments, and edits an object that others own.
import { isDeepStrictEqual } from 'node:util';
import { controllerUid, hasFinalizer, withAnnotation, withMetadata } from './objects.js';
import { readDecoratorReply } from './replies.js';
import { CONFLICT, NOT_FOUND, tolerating } from './store.js';

const MARK = 'metacontroller.k8s.io/decorator-controller';

const edited = (entries, edits) =>
  Object.fromEntries(Object.entries({ ...entries, ...edits }).filter(([, value]) => value !== null));

export function decoratorBehaviour({ controller, store, finalizer }) {
  // Writes on top of the cached object, so stale input ends in a conflict. Returns the object if all went through.
  async function decorate(parent, reply) {
    const { labels = {}, annotations = {}, finalizers } = parent.metadata;
    const metadata = { labels: edited(labels, reply.labels), annotations: edited(annotations, reply.annotations) };
    const status = reply.status ?? parent.status;
    const statusChanged = !isDeepStrictEqual(status, parent.status);
    const releasing = reply.finalized && hasFinalizer(parent, finalizer);
    if (!statusChanged && !releasing && isDeepStrictEqual(metadata, { labels, annotations })) return parent;

    let decorated = { ...withMetadata(parent, metadata), status };
    if (statusChanged) {
      const stored = await store.update(decorated, { subresource: 'status' });
      decorated = withMetadata(decorated, { resourceVersion: stored.metadata.resourceVersion });
    }
    if (releasing) decorated = withMetadata(decorated, { finalizers: finalizers.filter((name) => name !== finalizer) });
    // The object itself is written even if only its status changed, which is why the role needs `update` on it.
    return store.update(decorated);
  }

  return {
    parentRules: controller.spec.resources,
    childRules: controller.spec.attachments ?? [],
    fields: { parent: 'object', children: 'attachments' },
    readReply: readDecoratorReply,
    mayAdopt: () => false,

    claim: (parent, candidates) =>
      candidates.filter(
        (child) =>
          controllerUid(child) === parent.metadata.uid &&
          child.metadata.annotations?.[MARK] === controller.metadata.name,
      ),

    async carryOut({ parent, reply, wanted, applyChildren }) {
      if (!(await tolerating([NOT_FOUND, CONFLICT], () => decorate(parent, reply)))) return;
      const attachments = wanted.map((child) => withAnnotation(child, MARK, controller.metadata.name));
      await applyChildren(parent, attachments);
    },
  };
}
