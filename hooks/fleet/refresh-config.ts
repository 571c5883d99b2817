// The kubelet can take over a minute to update a mounted Secret or ConfigMap, but does so at once when the pod changes.
// So when such files change, the hooks annotate the pods with their digest. `status.delivered` records that digest.
import { isKubeError, Type } from '../cluster/kube-api.js';
import { Annotation } from '../model/keys.js';
import { digest, podName } from '../model/names.js';
import { ObjectSet, ordinals, type Child } from '../model/objects.js';
import { ObservedProxy } from '../proxy/observe.js';
import type { Workload } from '../proxy/program.js';
import type { HookContext } from './context.js';
import type { Fleet } from './plan.js';

interface Pods {
  /** The name of the pods' StatefulSet. */
  name: string;
  namespace: string;
  count: number;
}

interface Refresh {
  /** The next `status.delivered`. */
  digest: string | undefined;
  failed?: boolean;
}

/** Annotates the pods if the files changed. `stored` is the files' digest in the cluster, if they exist yet. */
export async function refreshMountedConfig(
  { cluster }: HookContext,
  { name, namespace, count }: Pods,
  delivered: string | undefined,
  stored: string | undefined,
): Promise<Refresh> {
  if (!cluster || !stored || stored === delivered) return { digest: stored ?? delivered };
  const patch = { metadata: { annotations: { [Annotation.config]: stored } } };
  const results = await Promise.all(
    ordinals(count).map((ordinal) => cluster.patch(Type.Pod, { namespace, name: podName(name, ordinal) }, patch)),
  );
  return results.some(isKubeError) ? { digest: delivered, failed: true } : { digest: stored };
}

export async function refreshFleetConfig(
  context: HookContext,
  { plan: { owner, proxy, intent }, replicas }: Fleet,
  { workload, otherFiles = '' }: { workload: Workload; otherFiles?: string },
  desired: Child[],
): Promise<Refresh> {
  if (intent !== 'run') return { digest: undefined };
  const delivered = owner.status?.delivered;
  if (!context.cluster) return { digest: delivered };
  // A new proxy records the files that it is about to get, which saves a write of its status when they appear.
  const first =
    delivered === undefined ? new ObservedProxy(proxy.identity, proxy.program, new ObjectSet(desired)) : proxy;
  const configs = replicas.map(({ ordinal, config, state }) =>
    (config ?? first.replica(ordinal).config)?.content(state.asksForKey),
  );
  if (configs.includes(undefined)) return { digest: delivered };
  // The readiness probe of a pod that installs forwarding rules reads this progress from a mounted file.
  const { installsRules } = workload;
  const progress = installsRules ? replicas.map(({ state }) => state.installerOf(installsRules)) : [];
  // A new proxy's pods start with the current files, so they need no annotation.
  const count = delivered === undefined ? 0 : Math.min(proxy.pods, replicas.length);
  const stored = digest([...configs, ...progress].join() + otherFiles);
  return refreshMountedConfig(context, { ...proxy.identity, count }, delivered, stored);
}
