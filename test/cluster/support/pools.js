// The pods of a ClusterConfig or a ProxyGroup.
import { kube, ref } from './cluster.js';
import { OPERATOR_NAMESPACE } from './product.js';

export const poolPods = ({ kind, metadata }) =>
  kube.list(ref('Pod'), {
    namespace: OPERATOR_NAMESPACE,
    labelSelector: `tailscale.com/parent-resource=${metadata.name},tailscale.com/parent-resource-type=${kind.toLowerCase()}`,
  });

/** Changes when a pod is replaced or a container restarts. */
export const incarnations = async (pool) =>
  (await poolPods(pool)).map(({ metadata, status }) => [
    metadata.uid,
    ...status.containerStatuses.map(({ restartCount }) => restartCount),
  ]);

/** Kills a pod and keeps its successor from being scheduled. Returns the function that lets it come back. */
export async function holdDown(pod) {
  const [node] = await kube.list(ref('Node'));
  await kube.patch(node, { spec: { unschedulable: true } });
  await kube.delete(pod, { gracePeriodSeconds: 1 });
  return () => kube.patch(node, { spec: { unschedulable: null } });
}
