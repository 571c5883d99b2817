import { findPodFault, isPodReady, logsCommand } from '../cluster/pods.js';
import { failed, pending, type Verdict } from '../model/conditions.js';
import { podName } from '../model/names.js';
import { ordinals } from '../model/objects.js';
import { truncate } from '../model/text.js';
import type { ObservedProxy } from '../proxy/observe.js';
import type { Context } from './context.js';

/** A pod that is merely slow is not worth a message, and so a write, before this. */
const SLOW_AFTER_SECONDS = 90;

/** Which pods are ready. The StatefulSet gives only a count, so the pods are read when that does not settle it. */
export async function readyOrdinals({ cluster }: Context, proxy: ObservedProxy): Promise<number[]> {
  const status = proxy.statefulSet?.status;
  const all = ordinals(proxy.pods);
  if (!status) return all;
  const { readyReplicas = 0, replicas = readyReplicas } = status;
  if (readyReplicas === 0) return [];
  if (readyReplicas >= Math.max(proxy.pods, replicas)) return all;
  const { name, namespace } = proxy.identity;
  const ready = await Promise.all(
    all.map(async (ordinal) => {
      const pod = cluster ? await cluster.getPod(namespace, podName(name, ordinal)) : 'unknown';
      return pod === 'unknown' ? ordinal < readyReplicas : pod !== undefined && isPodReady(pod);
    }),
  );
  return all.filter((ordinal) => ready[ordinal]);
}

/** Why a pod is still not serving, if anything shows it. */
export async function diagnose(
  { cluster }: Context,
  proxy: ObservedProxy,
  pod: string,
  privileged: boolean,
  waited: number,
): Promise<Verdict | undefined> {
  const { name, namespace } = proxy.identity;
  const found = cluster ? await cluster.getPod(namespace, pod) : 'unknown';
  const absent = found === 'unknown' ? (proxy.statefulSet?.status?.replicas ?? proxy.pods) < proxy.pods : !found;
  if (!absent) {
    const fault = found !== 'unknown' && found && findPodFault(found);
    if (fault) return failed(fault);
    const message = `Pod ${pod} has not joined the tailnet. Check that it can reach the control server, and that no approval is due: ${logsCommand(namespace, pod)}`;
    return waited >= SLOW_AFTER_SECONDS ? pending(message) : undefined;
  }
  const refusal = await cluster?.findCreateFailure(namespace, name);
  if (cluster && !refusal && waited < SLOW_AFTER_SECONDS) return undefined;
  const security = privileged
    ? `Kernel mode needs the label pod-security.kubernetes.io/enforce=privileged on namespace ${namespace}.`
    : "Check the ProxyClass's security settings against the namespace's Pod Security level.";
  const quota = 'If a quota refuses it, raise the quota or set resources in a ProxyClass.';
  const cause = refusal ? ` The cluster said: ${truncate(refusal, 500)}` : '';
  return failed(`Pod ${pod} has not been created. ${security} ${quota}${cause}`);
}
