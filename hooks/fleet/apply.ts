import { LISTING_SECONDS } from '../control-plane/headscale.js';
import { backOff, failed, secondsSince, soonest, timestamp, type Verdict } from '../model/conditions.js';
import { unlessEmpty, type Child } from '../model/objects.js';
import type { Workload } from '../proxy/workload.js';
import { fleetChildren } from './children.js';
import type { Context } from './context.js';
import { deliver } from './deliver.js';
import type { FleetStatus, Trouble } from './plan.js';
import { diagnose } from './readiness.js';
import type { Fleet } from './tend.js';

/** A start that takes about this long gets looked into. */
const DIAGNOSE_AFTER_SECONDS = 30;
const WAIT_STEP_MS = 10_000;
/** A replica that stays down must not hold up a node drain for ever. */
const UNGUARD_AFTER_SECONDS = 300;

export interface Applied {
  children: Child[];
  status: FleetStatus;
  /** The first thing that keeps the fleet from being whole, unless it is only starting. */
  trouble: Verdict | undefined;
  resyncAfterSeconds: number | undefined;
  /** Under `remove`: no pod or device is left. */
  removed: boolean;
}

/** Renders the fleet's children and status, and has the pods reload what changed. */
export async function applyFleet(
  context: Context,
  fleet: Fleet,
  workload: Workload,
  otherFiles = '',
): Promise<Applied> {
  const { plan, replicas } = fleet;
  const { owner, proxy, intent } = plan;
  const retiring = fleet.retirements.filter(({ done }) => !done);
  const removed = intent === 'remove' && retiring.length === 0;
  const unready = intent === 'run' ? replicas.find(({ serving }) => !serving) : undefined;
  const unreadySince = unready && (owner.status?.unreadySince ?? startOfWait(context.now));
  const waited = secondsSince(unreadySince, context.now);

  const children = removed ? [] : fleetChildren(context, fleet, workload, waited < UNGUARD_AFTER_SECONDS);
  const unseen = children.find((child) => !proxy.children.has(child));
  const troubles: (Trouble | undefined)[] = [...replicas, ...retiring].map(({ trouble }) => trouble);
  let trouble: Verdict | undefined =
    troubles.find((found) => found?.reason === 'ProxyFailed') ?? troubles.find(Boolean);
  if (unready && !trouble && waited >= DIAGNOSE_AFTER_SECONDS) {
    // A StatefulSet is first asked for when its pods have keys.
    const asked = unready.key ? Math.min(waited, secondsSince(unready.key.issuedAt, context.now)) : waited;
    const overdue = unseen && (unseen.kind !== 'StatefulSet' || asked >= DIAGNOSE_AFTER_SECONDS);
    if (overdue) trouble = neverAppeared(fleet, unseen);
    else if (!unseen) trouble = await diagnose(context, proxy, unready.pod, workload.mode === 'kernel', waited);
  }

  const delivery = intent === 'run' ? await deliver(context, fleet, otherFiles) : undefined;
  const records = [...replicas, ...retiring];
  const status = {
    devices: unlessEmpty(records.flatMap(({ devices }) => devices)),
    keys: unlessEmpty(records.flatMap(({ key }) => key ?? [])),
    delivered: delivery?.digest,
    unreadySince,
    retiringSince: fleet.retiringSince,
    https: removed ? undefined : fleet.https,
  };
  const resyncAfterSeconds = soonest(
    ...troubles.map((found) => found && (found.retryAfter ?? 15)),
    // Metacontroller swallows "already exists", and the other object's deletion wakes nobody.
    unseen && backOff(waited, 5),
    delivery?.failed ? 5 : undefined,
    unready && backOff(waited, DIAGNOSE_AFTER_SECONDS),
    context.credentials.api?.isListed && replicas.length > 0 ? 2 * LISTING_SECONDS : undefined,
  );
  return { children, status, trouble, resyncAfterSeconds, removed };
}

/** Rounded down, so that repeated calls with a stale status mostly agree, and cost one write. */
function startOfWait(now: number): string {
  return timestamp(now - (now % WAIT_STEP_MS));
}

function neverAppeared({ plan: { owner } }: Fleet, { kind, metadata }: Child): Verdict {
  return failed(
    `${kind} ${metadata.name} has not appeared. Either it was refused, as a SyncError Event on ${owner.kind ?? ''} ${owner.metadata.name} would show, ` +
      'or an object of that name exists that is not ours and has to be relabelled or deleted.',
  );
}
