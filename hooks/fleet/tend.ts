import { secondsSince, timestamp } from '../model/conditions.js';
import { ordinals, unique } from '../model/objects.js';
import type { ObservedReplica } from '../proxy/observe.js';
import type { Context } from './context.js';
import { tendManaged } from './managed.js';
import { recordsOf, type Plan, type Replica } from './plan.js';
import { readyOrdinals } from './readiness.js';
import { retire, type Retirement } from './retire.js';
import { tendUnmanaged } from './unmanaged.js';

export interface Fleet {
  plan: Plan;
  replicas: Replica[];
  retirements: Retirement[];
  retiringSince: string | undefined;
  /** Whether the tailnet issues certificates. Remembered, since a booting proxy does not say. */
  https: boolean | undefined;
}

/** Makes the control-plane calls that the replicas need. A settled fleet needs none. */
export async function tendFleet(context: Context, plan: Plan): Promise<Fleet> {
  const { owner, proxy, intent } = plan;
  const known = (): number[] =>
    unique([
      ...proxy.ordinals,
      ...(owner.status?.devices ?? []).map(({ replica }) => replica),
      ...ordinals(proxy.pods),
    ]).sort((a, b) => a - b);
  if (intent === 'pause') {
    const replicas = known().map((ordinal) => untouched(plan, proxy.replica(ordinal)));
    return { plan, replicas, retirements: [], retiringSince: undefined, https: owner.status?.https };
  }

  const wanted = intent === 'run' ? plan.replicas : 0;
  const ready = wanted > 0 ? await readyOrdinals(context, proxy) : [];
  const surplus = known().filter((ordinal) => ordinal >= wanted);
  // A StatefulSet that is already at zero may still have a pod to wait for.
  if (intent === 'remove' && surplus.length === 0 && proxy.statefulSet) surplus.push(0);
  const since = owner.metadata.deletionTimestamp ?? owner.status?.retiringSince;
  const [replicas, retirements] = await Promise.all([
    Promise.all(
      ordinals(wanted).map((ordinal) => tendReplica(context, plan, proxy.replica(ordinal), ready.includes(ordinal))),
    ),
    Promise.all(
      surplus.map((ordinal) => retire(context, plan, proxy.replica(ordinal), secondsSince(since, context.now))),
    ),
  ]);
  return {
    plan,
    replicas,
    retirements,
    retiringSince: retirements.every(({ done }) => done) ? undefined : (since ?? timestamp(context.now)),
    https: replicas.map(({ state }) => state.https).find((https) => https !== undefined) ?? owner.status?.https,
  };
}

function untouched(plan: Plan, replica: ObservedReplica): Replica {
  return { ...replica, ...recordsOf(plan, replica.ordinal), authKey: replica.config?.authKey, serving: false };
}

async function tendReplica(
  context: Context,
  plan: Plan,
  replica: ObservedReplica,
  podReady: boolean,
): Promise<Replica> {
  const { api } = context.credentials;
  const tended = api
    ? await tendManaged(context, api, plan, replica, podReady)
    : tendUnmanaged(context, replica, recordsOf(plan, replica.ordinal));
  return { ...replica, ...tended, serving: podReady && tended.address !== undefined };
}
