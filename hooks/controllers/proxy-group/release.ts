import { ApiError, attempt } from '../../control-plane/control-plane.js';
import type { Context } from '../../fleet/context.js';
import { troubleOf, type Trouble } from '../../fleet/plan.js';
import type { Fleet } from '../../fleet/tend.js';
import { failed, secondsSince } from '../../model/conditions.js';
import type { MarkedService } from '../../model/generated.js';
import { asStrings } from '../../model/json.js';
import { subjectOf } from '../controller.js';
import type { Pool } from '../pool/pool.js';
import { CHANGES_PER_SYNC, release } from './tailscale-services.js';

/** A replica that stays down must not hold up a release for ever. */
const BOOT_SECONDS = 60;

/** Releases only Services that no replica advertises any more. */
export async function releaseAll(
  context: Context,
  { fleet, call }: Pool,
  services: MarkedService[],
): Promise<{ done: MarkedService[]; trouble?: Trouble }> {
  if (services.length === 0) return { done: [] };
  // Orphaned pods go on serving, so their Services stay.
  if (fleet.retirements.some(({ left }) => left.some(({ why }) => why === 'orphaned'))) return { done: services };
  const advertised = new Set(
    fleet.replicas.flatMap(({ config, state, serving }) => [
      ...asStrings(config?.services),
      ...(serving ? state.advertisedServices : []),
    ]),
  );
  const quiet = isUncertain(fleet, context.now)
    ? []
    : services.filter(({ name }) => !advertised.has(name)).slice(0, CHANGES_PER_SYNC);

  const api = context.credentials.api?.services;
  const noApi = {
    ...failed('Tailscale Services cannot be deleted without Tailscale API credentials. Restore them.'),
    retryAfter: 15,
  };
  const troubles = await Promise.all(
    quiet.map(async (service) => {
      if (!api) return noApi;
      const error = await attempt(() => release(api, service));
      return error instanceof ApiError ? troubleOf(error) : undefined;
    }),
  );
  const waited = secondsSince(call.parent.metadata.deletionTimestamp, context.now);
  if (!call.finalizing || waited < context.settings.DEVICE_DELETE_DEADLINE_SECONDS) {
    return { done: quiet.filter((_, index) => !troubles[index]), trouble: troubles.find(Boolean) };
  }
  for (const { name } of quiet.filter((_, index) => troubles[index])) {
    const message = `Tailscale Service ${name} is left behind: the control plane could not delete it in time. Delete it in the admin console.`;
    context.log.warn({ service: name }, message);
    context.cluster?.recordEvent(subjectOf(call.parent), { type: 'Warning', reason: 'ServiceLeftBehind', message });
  }
  return { done: quiet };
}

/** Whether a replica may be advertising more than can be seen: it is stopping, booting, or its config is not there. */
function isUncertain({ plan, replicas, retirements }: Fleet, now: number): boolean {
  const mayBeBooting = plan.intent === 'run' && secondsSince(plan.owner.status?.unreadySince, now) < BOOT_SECONDS;
  return (
    retirements.some(({ stopped }) => !stopped) ||
    replicas.some(({ config, serving }) => !config || (mayBeBooting && !serving))
  );
}
