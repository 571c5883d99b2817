// Decides whether an Exposure's own proxy runs, pauses or is removed, and in which namespace.
import type { Owner } from '../../fleet/plan.js';
import { ownerOf } from '../../model/exposure.js';
import type { Exposure, Options, PoolAddressSpec, Proxy } from '../../model/generated.js';
import { namespaceOf } from '../../model/objects.js';
import { invalid, problemsOf, type Problem } from '../../model/problems.js';
import { isBound } from '../../model/tailnets.js';
import { trafficOf } from '../../model/traffic.js';
import { chooseClass } from '../../proxy/class-choice.js';
import { isSameIdentity } from '../../proxy/identity-state.js';
import type { Desired, Observed, Sync } from '../../reconcile/fleet-kind.js';
import { findViolation } from '../../settings/policy.js';
import { isAwaitingRollout } from '../../status/up-to-date.js';
import { starting } from '../../workloads/dedicated/outcome.js';
import { dedicatedPlan, type Dedicated } from '../../workloads/dedicated/plan.js';
import { holdsDevices } from '../../workloads/dedicated/proxy-object.js';
import { allowedTraffic } from '../../sources/external-backends.js';
import type { Claimants } from '../../workloads/hostnames.js';
import { substitutesFor } from './hostnames.js';
import { deviceName, hasMoved, memberProblem, membershipOf, type Membership } from './membership.js';
import { ownProxy, predatesUdp, restoredDefaults, serviceToHost, validOptions, type OwnProxy } from './own-proxy.js';
import { hasChildren, placedIn, type PlacedLookup } from './placement/look-up.js';
import { planPlacement, type PlacementPlan } from './placement/plan.js';

export interface LookedUp {
  found: PlacedLookup;
  claimants: Claimants;
}

/** The fields inherited from Dedicated describe the proxy in the source's namespace. */
export interface Decision extends Dedicated, LookedUp {
  membership: Membership;
  /** The source keeps its own proxy: the default pool is only for new Services, and this one already has a device. */
  keepsProxy: boolean;
  /** Set until the decorator has read the source again with the defaults that its restored proxy had. */
  wasOfficial: boolean | undefined;
  /** Set, in the same way, for a restored proxy that had no UDP by default. */
  isOlderThanUdp: boolean;
  /** Whether the Exposure's own proxy should run, in either namespace. */
  runs: boolean;
  placed: Proxy | undefined;
  placementPlan: PlacementPlan;
}

export type ExposureSync = Sync<Exposure, Decision>;
type DesiredIntent = Pick<Desired, 'intent' | 'problems'>;

export function decide(observed: Observed<Exposure>, { found, claimants }: LookedUp): Decision {
  const { parent, related, proxy, settings } = observed;
  const placed = placedIn(found, parent);
  const own = ownProxy(proxy, placed?.proxy);
  // Policy applies to the tailnet that the devices are on, whatever the source asks for now.
  const holder = placed && holdsDevices(placed.proxy) ? placed.proxy.status : undefined;
  const tailnet = isBound(holder) ? holder.tailnet : observed.tailnet;
  const asked = validOptions(parent, own);
  const isOlderThanUdp = asked !== undefined && predatesUdp(own, asked);
  const valid = asked && { ...asked, tailnet, ...(isOlderThanUdp && { udpByDefault: undefined }) };
  const wasOfficial = valid && restoredDefaults(observed, own, valid);
  const read = valid ?? { ...parent.spec.options, tailnet };
  const options = wasOfficial === undefined ? read : { ...read, official: wasOfficial || undefined };
  const membership = membershipOf(parent, options, related);
  const { intent, problems } = desiredIntent(observed, own, valid, membership.current, wasOfficial !== undefined);

  const traffic = trafficOf(parent);
  const allowed = allowedTraffic(traffic, namespaceOf(parent), settings);
  const hostname = deviceName(parent, options, membership);
  const substitutes = hostname === options.hostname ? substitutesFor(parent, options, claimants) : undefined;
  const service = serviceToHost(parent, options);
  // While a Proxy is between two devices, only it knows their tailnet. A move then would start on the one asked for.
  const canStart = tailnet === observed.tailnet && !chooseClass(options.proxyClass, related, proxy, settings).problem;
  const awaitsRollout = [parent, placed?.proxy].some((owner) => isAwaitingRollout(owner?.status?.conditions));
  const placementPlan = planPlacement(observed, found, {
    intent,
    canStart,
    awaitsRollout,
    options,
    hostname,
    substitutes,
    service,
    traffic: allowed.traffic,
  });
  const dialsFromOperatorNamespace = placementPlan.side === 'operator' || options.pool !== undefined;
  return {
    ...dedicatedPlan(options, settings),
    intent: placementPlan.intent,
    problems: problemsOf(
      dialsFromOperatorNamespace && !observed.finalizing ? allowed.problem : undefined,
      ...problems,
      placementPlan.problem,
    ),
    provisional: !valid,
    traffic,
    hostname,
    substitutes,
    service,
    exposureName: parent.metadata.name,
    source: { kind: parent.spec.source.kind, name: parent.spec.source.name, namespace: namespaceOf(parent) },
    records: ownRecords(observed, placementPlan),
    isHandedOver: (ordinal) =>
      placementPlan.side === 'operator' && isSameIdentity(proxy.stateSecret(ordinal), placed?.states.get(ordinal)),
    membership,
    keepsProxy: keepsProxy(options, own),
    wasOfficial,
    isOlderThanUdp,
    runs: intent === 'run',
    found,
    claimants,
    placed: placed?.proxy,
    placementPlan,
  };
}

function desiredIntent(
  { parent, settings, finalizing }: Observed<Exposure>,
  own: OwnProxy,
  options: Options | undefined,
  allocation: PoolAddressSpec | undefined,
  awaitsDefaults: boolean,
): DesiredIntent {
  if (finalizing) return { intent: 'remove', problems: [] };
  if (!options) return refused(parent.spec.problem ?? 'The Exposure has no valid options.');
  if (awaitsDefaults) return { intent: 'pause', problems: [starting(parent.metadata.name)] };
  const violation = findViolation(settings, namespaceOf(parent), options);
  if (violation) return refused(violation);

  const { pool } = options;
  const owned = ownerOf(parent) !== undefined;
  const problems = problemsOf(owned ? badEdit(parent) : orphaned(parent), pool && memberProblem(pool, allocation));
  if (pool && !keepsProxy(options, own) && hasMoved(allocation, own.hasPod)) return { intent: 'remove', problems };
  // An existing proxy keeps running. A new one starts only if the source exists and does not ask for a pool.
  return { intent: own.exists || (owned && !pool) ? 'run' : 'pause', problems };
}

function refused(message: string): DesiredIntent {
  return { intent: 'pause', problems: [invalid(message)] };
}

function keepsProxy({ pool }: Options, { hasSecrets }: OwnProxy): boolean {
  return pool?.byDefault === true && hasSecrets;
}

/**
 * The status also lists the Proxy's devices. Hide them from this namespace's fleet, which may delete them only after
 * their state Secrets have been copied here.
 */
function ownRecords({ parent: { status }, proxy }: Observed<Exposure>, { side }: PlacementPlan): Owner['status'] {
  const isShown = side === 'operator' || (status?.placement === 'operator' && !hasChildren(proxy));
  return isShown ? { ...status, devices: undefined, keys: undefined, unreadySince: undefined } : undefined;
}

function badEdit(exposure: Exposure): Problem | undefined {
  const { problem } = exposure.spec;
  if (!problem) return undefined;
  const isServed = trafficOf(exposure).type !== 'none';
  return invalid(
    `${problem} ${isServed ? 'The last valid settings stay in force.' : 'Until then, nothing is forwarded.'}`,
  );
}

function orphaned({ metadata: { name }, spec: { source } }: Exposure): Problem {
  return invalid(
    `This Exposure has lost its ${source.kind}, so nothing is forwarded. Delete Exposure ${name} to delete its device, ` +
      `or do so with --cascade=orphan for a new ${source.kind} ${source.name} to take the device over.`,
  );
}
