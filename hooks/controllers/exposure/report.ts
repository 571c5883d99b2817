// Computes what an Exposure's status says.
import type { Applied } from '../../fleet/apply.js';
import type { Context } from '../../fleet/context.js';
import type { Replica } from '../../fleet/plan.js';
import type { Fleet } from '../../fleet/tend.js';
import { familyOf, type Family } from '../../model/addresses.js';
import {
  ConditionType,
  created,
  findCondition,
  nextCondition,
  pending,
  proxyCondition,
  secondsSince,
  type Verdict,
} from '../../model/conditions.js';
import { ownerOf } from '../../model/exposure.js';
import type { Address, Condition, Exposure, ExposureStatus, Options } from '../../model/generated.js';
import { unique, unlessEmpty } from '../../model/objects.js';
import { servedPorts } from '../../proxy/serve.js';
import type { Decision } from './decide.js';
import { hostnameOf } from './workload.js';

/** How long a call's status is assumed to lag, at worst. */
const STALE_SECONDS = 60;

/** One message for the whole of an ordinary start, since each change of it costs writes. */
export function starting(exposureName: string): Verdict {
  return pending(`Waiting for the proxy of Exposure ${exposureName} to join the tailnet.`);
}

export interface Outcome {
  verdict: Verdict;
  addresses: Address[];
  webPorts: number[];
}

export function outcomeOf(
  exposure: Exposure,
  decision: Decision,
  fleet: Fleet,
  applied: Applied,
  finalizing: boolean,
): Outcome {
  if (finalizing)
    return { verdict: applied.trouble ?? pending('The proxy is being removed.'), addresses: [], webPorts: [] };
  const dedicated = dedicatedOutcome(exposure, decision.options, fleet);
  const { pool } = decision.options;
  const member = pool && memberOutcome(pool, decision);
  const outcome = member && decision.intent !== 'run' ? member : dedicated;
  const verdict =
    decision.obstacle ??
    (member && member.verdict.reason !== 'ProxyCreated' ? member.verdict : undefined) ??
    applied.trouble ??
    outcome.verdict;
  const { forward, routes } = exposure.spec;
  const forwards = ownerOf(exposure) && (forward ?? routes);
  return { verdict, addresses: forwards ? outcome.addresses : [], webPorts: forwards ? outcome.webPorts : [] };
}

export function statusOf(
  exposure: Exposure,
  { verdict, addresses, webPorts }: Outcome,
  applied: Applied,
  context: Context,
): ExposureStatus {
  const { now } = context;
  const before = exposure.status?.conditions;
  const warnings = exposure.spec.warnings?.join(' ');
  // A Service shows this one condition, so it carries the warnings too.
  const message = warnings && verdict.reason !== 'ProxyInvalid' ? `${verdict.message} ${warnings}` : verdict.message;
  const conditions = [readiness(context, exposure, { ...verdict, message })];
  if (warnings)
    conditions.push(
      nextCondition(before, { type: ConditionType.asWritten, met: false, reason: 'Adjusted', message: warnings }, now),
    );
  return { ...applied.status, conditions, addresses: unlessEmpty(addresses), webPorts: unlessEmpty(webPorts) };
}

/** A stale call must not date a transition anew: each new time is a write, and each write brings another call. */
function readiness({ memory, now }: Context, { metadata: { uid }, status }: Exposure, verdict: Verdict): Condition {
  const next = proxyCondition(status?.conditions, verdict, now);
  if (!uid) return next;
  const latest = memory.transitions.get(uid);
  const isRecent = latest?.status === next.status && secondsSince(latest.lastTransitionTime, now) < STALE_SECONDS;
  const isShown = findCondition(status?.conditions, next.type)?.status === next.status;
  const condition = isRecent && !isShown ? { ...next, lastTransitionTime: latest.lastTransitionTime } : next;
  memory.transitions.set(uid, { status: condition.status, lastTransitionTime: condition.lastTransitionTime });
  return condition;
}

function dedicatedOutcome(exposure: Exposure, options: Options, fleet: Fleet): Outcome {
  const { routes } = exposure.spec;
  const families = forwardedFamilies(exposure, options);
  const joined = fleet.replicas.flatMap((replica) => {
    const ips = replica.address?.ips.filter((ip) => families.includes(familyOf(ip))) ?? [];
    return ips.length > 0
      ? [{ replica, address: { ...replica.address, ips }, ports: routes ? webPortsOf(replica) : [] }]
      : [];
  });
  const serving = joined.filter(({ replica, ports }) => replica.serving && (!routes || ports.length > 0));

  if (serving.length === 0) {
    // A restart keeps the address, so it stays published. An Ingress must have served there first.
    const earlier = exposure.status?.addresses?.flatMap(({ ips }) => ips) ?? [];
    const addresses = joined
      .map(({ address }) => address)
      .filter(({ ips }) => !routes || ips.some((ip) => earlier.includes(ip)));
    const unreachable = joined.length === 0 && fleet.replicas.some((replica) => replica.serving);
    const verdict = unreachable
      ? pending(
          `The device has no ${families.join(' or ')} address. Enable that family on the tailnet, or make the Service dual-stack.`,
        )
      : starting(exposure.metadata.name);
    return { verdict, addresses, webPorts: addresses.length > 0 ? (exposure.status?.webPorts ?? []) : [] };
  }

  const addresses = serving.map(({ address }) => address);
  const notes = serving.flatMap(({ replica, address }) => {
    const [wanted, granted] = [hostnameOf(options.hostname, replica.ordinal), address.hostname?.split('.')[0]];
    return granted && granted !== wanted
      ? [`The tailnet granted the name ${granted} instead of ${wanted}: that one is taken, or a rename is under way.`]
      : [];
  });
  if (serving.length < fleet.replicas.length)
    notes.push(`${serving.length} of ${fleet.replicas.length} replicas are ready.`);
  if (routes && fleet.https === false)
    notes.push('The tailnet issues no certificates, so only plain HTTP is served, without Funnel or a redirect.');
  const backed = !routes || routes.some(({ backend }) => backend);
  const verdict = backed ? created([servingAt(addresses), ...notes].join(' ')) : pending('No path has a backend.');
  return { verdict, addresses, webPorts: unique(serving.flatMap(({ ports }) => ports)) };
}

/** Kernel mode translates one family only, although the device has an address of each. */
function forwardedFamilies({ spec: { forward } }: Exposure, { mode }: Options): Family[] {
  if (!forward) return ['IPv4', 'IPv6'];
  return mode === 'kernel' ? forward.families.slice(0, 1) : forward.families;
}

/** The ports that the proxy itself says it serves. */
function webPortsOf({ state, config }: Replica): number[] {
  if (state.https === undefined || !state.hostname) return [];
  return servedPorts(state.appliedServeConfig ?? config?.serve, state.hostname).filter(
    (port) => state.https === true || port === 80,
  );
}

function memberOutcome(pool: NonNullable<Options['pool']>, { membership }: Decision): Outcome {
  if (!membership) {
    const message = `Waiting for an address from ${pool.kind} ${pool.name}. If this stays, that ${pool.kind} does not exist or was deleted: create it, or change the annotation.`;
    return { verdict: pending(message), addresses: [], webPorts: [] };
  }
  const { hostname, ips = [], webPorts = [], reason, message = '' } = membership;
  const addresses = ips.length > 0 ? [{ hostname, ips }] : [];
  const verdict = reason ? { reason, message } : created(`${servingAt(addresses)} ${message}`.trim());
  return { verdict, addresses, webPorts };
}

function servingAt(addresses: Address[]): string {
  const places = addresses.map(({ hostname, ips }) => (hostname ? `${hostname} (${ips.join(', ')})` : ips.join(', ')));
  return `Serving at ${places.join(', ')}.`;
}
