// What is particular to a CompositeController: it claims children by label and owns the parent's whole status.
import { isDeepStrictEqual } from 'node:util';
import { controllerUid, isDeleted, objectKey, selects, withMetadata, withOwner } from './objects.js';
import { readCompositeReply } from './replies.js';
import { CONFLICT, editLive, NOT_FOUND, tolerating } from './store.js';

export function compositeBehaviour({ controller: { spec }, store }) {
  const generatedLabels = (parent) => ({ 'controller-uid': parent.metadata.uid });

  function selectorOf(parent) {
    if (spec.generateSelector) return { matchLabels: generatedLabels(parent) };
    const { matchLabels = {}, matchExpressions = [] } = parent.spec?.selector ?? {};
    return Object.keys(matchLabels).length || matchExpressions.length ? { matchLabels, matchExpressions } : undefined;
  }

  const matches = (parent, child) => Boolean(selectorOf(parent)) && selects(selectorOf(parent), child.metadata.labels);

  async function adopt(parent, child) {
    const live = await store.get(parent);
    if (live?.metadata.uid !== parent.metadata.uid || isDeleted(live)) {
      throw new Error(`can't adopt ${objectKey(child)}: its parent has just been deleted`);
    }
    return tolerating([NOT_FOUND], () => editLive(store, child, (current) => withOwner(current, parent)));
  }

  function release(parent, child) {
    const others = ({ metadata }) => metadata.ownerReferences?.filter(({ uid }) => uid !== parent.metadata.uid);
    const disown = (current) => withMetadata(current, { ownerReferences: others(current) });
    return tolerating([NOT_FOUND], () => editLive(store, child, disown));
  }

  function labelled(parent, child) {
    const labels = { ...generatedLabels(parent), ...child.metadata.labels };
    const result = spec.generateSelector ? withMetadata(child, { labels }) : child;
    if (matches(parent, result)) return result;
    throw new Error(`labels on desired child ${objectKey(child)} don't match parent selector`);
  }

  // The live status is replaced, though the reply came from a parent that may be stale.
  function writeStatus(parent, reply) {
    const status = { ...reply.status, observedGeneration: parent.metadata.generation };
    const edit = (live) => (isDeepStrictEqual(live.status, status) ? undefined : { ...live, status });
    return tolerating([NOT_FOUND, CONFLICT], () => editLive(store, parent, edit, { subresource: 'status' }));
  }

  return {
    parentRules: [spec.parentResource],
    childRules: spec.childResources ?? [],
    fields: { parent: 'parent', children: 'children' },
    readReply: readCompositeReply,
    mayAdopt: matches,

    async claim(parent, candidates) {
      if (!selectorOf(parent)) throw new Error('.spec.selector must have matchLabels or matchExpressions');
      const claimed = [];
      for (const child of candidates) {
        const owner = controllerUid(child);
        if (owner === parent.metadata.uid) {
          if (matches(parent, child)) claimed.push(child);
          else if (!isDeleted(parent)) await release(parent, child);
        } else if (!owner && !isDeleted(parent) && !isDeleted(child) && matches(parent, child)) {
          // The hook sees the child as it was before adoption.
          if (await adopt(parent, child)) claimed.push(child);
        }
      }
      return claimed;
    },

    async carryOut({ parent: observed, reply, wanted, applyChildren, dropFinalizer }) {
      const parent = reply.finalized ? await dropFinalizer() : observed;
      const children = wanted.map((child) => labelled(parent, child));
      try {
        await applyChildren(parent, children);
      } finally {
        await writeStatus(parent, reply);
      }
    },
  };
}
