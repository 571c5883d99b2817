// Explains why a proxy is slow to start, when the control plane has given no reason.
import { isKubeError } from '../cluster/kube-api.js';
import { findPodProblem, logsCommand, type Pod } from '../cluster/pods.js';
import { Label, OWN_API } from '../model/keys.js';
import type { Child } from '../model/objects.js';
import { failed, pending, type Problem } from '../model/problems.js';
import { truncate } from '../model/text.js';
import type { ObservedProxy } from '../proxy/observe.js';
import type { Workload } from '../proxy/program.js';
import type { Context } from './context.js';
import type { Fleet } from './plan.js';

export const DIAGNOSE_AFTER_SECONDS = 30;
/** Before this, a pod that is merely slow is not worth a message, which costs a status write. */
export const SLOW_AFTER_SECONDS = 90;

const MUST_REACH =
  'Check that the pod can reach the Kubernetes API, DNS and the control server: a default-deny NetworkPolicy blocks all three.';

type Unready = NonNullable<Fleet['unready']>;

/** `unseen` is a desired child of the proxy that does not exist. */
export async function diagnose(
  context: Context,
  fleet: Fleet,
  { mode, dialer }: Workload,
  unseen: Child | undefined,
): Promise<Problem | undefined> {
  const { unready, problems, plan } = fleet;
  if (!unready || problems.length > 0) return undefined;
  if (unseen) return isOverdue(context, fleet, unseen) ? neverAppeared(fleet, unseen) : undefined;
  if (unready.seconds < DIAGNOSE_AFTER_SECONDS) return undefined;

  const { proxy } = plan;
  const pod = await context.cluster?.getPod(proxy.identity.namespace, unready.replica.pod);
  const exists =
    !context.cluster || isKubeError(pod)
      ? (proxy.statefulSet?.status?.replicas ?? proxy.pods) >= proxy.pods
      : Boolean(pod);
  return exists
    ? notServing(proxy, unready, isKubeError(pod) ? undefined : pod, dialer?.gates ?? false)
    : notCreated(context, proxy, unready, mode);
}

/** Counts from when the child was first desired, since the StatefulSet and PodDisruptionBudget come late in a start. */
function isOverdue({ memory, now }: Context, { plan: { owner } }: Fleet, child: Child): boolean {
  const { uid = '', generation = 0 } = owner.metadata;
  const waited = memory.secondsAwaited(`${uid}/${generation}/${child.kind}/${child.metadata.name}`, now);
  const isReported = owner.status?.conditions?.some(({ message }) => message?.startsWith(notSeen(child))) ?? false;
  return isReported || waited >= DIAGNOSE_AFTER_SECONDS;
}

function notSeen({ kind, metadata }: Child): string {
  return `${kind} ${metadata.name} has not appeared.`;
}

function neverAppeared({ plan: { owner, proxy } }: Fleet, child: Child): Problem {
  const { name, namespace } = proxy.identity;
  // A parent that we generate has a selector in its spec. For any other, Metacontroller selects children by parent uid.
  const label =
    owner.apiVersion === OWN_API ? `${Label.proxy}=${name}` : `${Label.controllerUid}=${owner.metadata.uid ?? ''}`;
  return failed(
    `${notSeen(child)} Either the API server refused it, as a SyncError Event on ${owner.kind ?? ''} ${owner.metadata.name} would show, ` +
      `or namespace ${namespace} has an object of that name that tailnet-lb did not make: delete that object, or have it adopted with the label ${label}.`,
  );
}

function notServing(
  { identity }: ObservedProxy,
  { replica, seconds }: Unready,
  pod: Pod | undefined,
  awaitsTarget: boolean,
): Problem | undefined {
  const cause = pod && findPodProblem(pod);
  // A proxy that cannot reach the Kubernetes API exits, and says little about why.
  if (cause) return failed(cause.includes('keeps exiting (Error)') ? `${cause} (${MUST_REACH})` : cause);
  if (seconds < SLOW_AFTER_SECONDS || (awaitsTarget && replica.address)) return undefined;
  return pending(
    `Pod ${replica.pod} has not joined the tailnet. ${MUST_REACH} If it can, the device may be waiting for an admin's approval. See: ${logsCommand(identity.namespace, replica.pod, pod?.spec?.containers?.[0]?.name)}`,
  );
}

async function notCreated(
  { cluster }: Context,
  { identity: { name, namespace } }: ObservedProxy,
  { replica, seconds }: Unready,
  mode: Workload['mode'],
): Promise<Problem | undefined> {
  const refusal = await cluster?.findCreateFailure(namespace, name);
  if (cluster && !refusal && seconds < SLOW_AFTER_SECONDS) return undefined;
  const security =
    mode === 'kernel'
      ? `Kernel mode needs the label pod-security.kubernetes.io/enforce=privileged on namespace ${namespace}.`
      : "Check the ProxyClass's security settings against the namespace's Pod Security level.";
  const quota = 'If a quota refuses it, raise the quota or set resources in a ProxyClass.';
  const cause = refusal ? ` The cluster said: ${truncate(refusal, 500)}` : '';
  return failed(`Pod ${replica.pod} has not been created. ${security} ${quota}${cause}`);
}
