import type { Plan } from '../../fleet/plan.js';
import { invalid, type Verdict } from '../../model/conditions.js';
import { ownerOf } from '../../model/exposure.js';
import type { Exposure, Options, PoolAddressSpec, ProxyClassSpec, Settings } from '../../model/generated.js';
import { parseJson } from '../../model/json.js';
import { Annotation } from '../../model/keys.js';
import { namespaceOf } from '../../model/objects.js';
import { findSchemaFault } from '../../model/schemas.js';
import { chooseClass } from '../../proxy/class-choice.js';
import type { ObservedProxy } from '../../proxy/observe.js';
import { findViolation } from '../../settings/policy.js';
import type { Call } from '../controller.js';

export interface Decision {
  intent: Plan['intent'];
  options: Options;
  /** The options are a placeholder, not worth keeping. */
  provisional: boolean;
  proxyClass: ProxyClassSpec | undefined;
  /** The Exposure's place in the pool that it asks for. */
  membership: PoolAddressSpec | undefined;
  /** What the user must hear first. */
  obstacle: Verdict | undefined;
}

/** What becomes of the Exposure's own proxy. */
export function decide(
  { parent, related, finalizing }: Call<Exposure>,
  proxy: ObservedProxy,
  settings: Settings,
): Decision {
  const { spec } = parent;
  const good = spec.provisional ? lastOptions(proxy) : spec.options;
  const options = good ?? spec.options;
  const { pool } = options;
  const proxyClass = chooseClass(options.proxyClass, related, proxy, settings);
  const membership = related
    .all('PoolAddress')
    .map((address) => address.spec)
    .find(
      (place) =>
        !place.leaving &&
        place.pool.kind === pool?.kind &&
        place.pool.name === pool.name &&
        place.member.name === parent.metadata.name &&
        place.member.namespace === namespaceOf(parent),
    );
  const decided = (intent: Plan['intent'], obstacle?: Verdict): Decision => ({
    intent,
    options,
    provisional: !good,
    proxyClass: proxyClass.spec,
    membership,
    obstacle,
  });

  if (finalizing) return decided('remove');
  if (!good) return decided('pause', invalid(spec.problem ?? 'The Exposure has no valid options.'));
  const violation = findViolation(settings, namespaceOf(parent), options);
  if (violation) return decided('pause', invalid(violation));

  const badEdit = spec.problem ? invalid(`${spec.problem} The last valid settings stay in force.`) : undefined;
  const obstacle = ownerOf(parent) ? badEdit : orphaned(parent);
  if (pool && hasMoved(membership, proxy)) return decided('remove', obstacle);
  const trouble = obstacle ?? (pool ? undefined : proxyClass.trouble);
  const heldBack = !proxy.statefulSet && (pool !== undefined || proxyClass.trouble !== undefined || !ownerOf(parent));
  return decided(heldBack ? 'pause' : 'run', trouble);
}

/** A new Exposure, as after a restore, finds the last good options on the StatefulSet. */
function lastOptions(proxy: ObservedProxy): Options | undefined {
  const stored = parseJson(proxy.annotation(Annotation.lastOptions));
  return findSchemaFault('exposure.json#/definitions/options', stored, '') ? undefined : (stored as Options);
}

/**
 * The old proxy serves until the pool does, so a mistyped pool name costs no device. For a ProxyGroup it goes as soon
 * as the group accepts the member, since its device holds the name that the Tailscale Service needs.
 */
function hasMoved(membership: PoolAddressSpec | undefined, proxy: ObservedProxy): boolean {
  if (membership?.service || membership?.ready) return true;
  return membership?.slot !== undefined && proxy.pods === 0;
}

function orphaned({ metadata: { name }, spec: { source } }: Exposure): Verdict {
  return invalid(
    `This Exposure has lost its ${source.kind}, so nothing is forwarded. Delete Exposure ${name} to delete its device, ` +
      `or do so with --cascade=orphan for a new ${source.kind} ${source.name} to take the device over.`,
  );
}
