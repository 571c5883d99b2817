import { applyFleet } from '../../fleet/apply.js';
import type { Context } from '../../fleet/context.js';
import { reportLeftBehind } from '../../fleet/left-behind.js';
import { tendFleet } from '../../fleet/tend.js';
import { soonest } from '../../model/conditions.js';
import type { CompositeReply, Exposure, ExposureStatus, RelatedRule } from '../../model/generated.js';
import { Label, OWN_API } from '../../model/keys.js';
import { memberKey } from '../../model/names.js';
import { namespaceOf } from '../../model/objects.js';
import { classRules } from '../../proxy/class-choice.js';
import { identityOf } from '../../proxy/identity.js';
import { ObservedProxy } from '../../proxy/observe.js';
import { isCollected, type Call, type Controller } from '../controller.js';
import { decide } from './decide.js';
import { announceChanges, announceRemoval, eventSubject } from './events.js';
import { outcomeOf, statusOf } from './report.js';
import { dedicatedWorkload } from './workload.js';

/** Metacontroller drops the wake-up from a related object if a customize call fails. */
const RECHECK_RELATED_SECONDS = 30;

export const exposureController: Controller<Exposure> = {
  kind: 'Exposure',
  schema: 'exposure.json',
  related,
  sync: syncExposure,
};

function related({ metadata, spec: { options } }: Exposure): RelatedRule[] {
  const labelSelector = { matchLabels: { [Label.member]: memberKey(metadata) } };
  const place = options.pool ? [{ apiVersion: OWN_API, resource: 'pooladdresses', labelSelector }] : [];
  return [...classRules(options.proxyClass), ...place];
}

export async function syncExposure(
  context: Context,
  call: Call<Exposure>,
): Promise<CompositeReply & { status: ExposureStatus }> {
  const { parent: exposure, children, finalizing } = call;
  const { cluster, settings } = context;
  const namespace = namespaceOf(exposure);
  const proxy = new ObservedProxy(identityOf({ ...exposure.spec.source, namespace }, namespace), children);

  const decision = decide(call, proxy, settings);
  const { intent, options } = decision;
  const { replicas, tags = settings.PROXY_TAGS, ephemeral = false } = options;
  const fleet = await tendFleet(context, { owner: exposure, proxy, intent, replicas, tags, ephemeral });
  const applied = await applyFleet(context, fleet, dedicatedWorkload(exposure, decision, fleet));
  const outcome = outcomeOf(exposure, decision, fleet, applied, finalizing);
  const finalized = applied.removed && (children.isEmpty || isCollected(exposure));

  const { reason } = outcome.verdict;
  const ordinaryWait = reason === 'ProxyPending' && !decision.obstacle && (intent !== 'run' || !applied.trouble);
  await reportLeftBehind(context, fleet, eventSubject(exposure));
  if (cluster) announceChanges(cluster, exposure, outcome.verdict, ordinaryWait);
  if (cluster && finalizing && finalized) announceRemoval(cluster, exposure);

  const awaitsRelated = reason !== 'ProxyCreated' && (options.pool ?? options.proxyClass) !== undefined;
  return {
    status: statusOf(exposure, outcome, applied, context),
    children: applied.children,
    resyncAfterSeconds: soonest(applied.resyncAfterSeconds, awaitsRelated ? RECHECK_RELATED_SECONDS : undefined),
    finalized: finalizing ? finalized : undefined,
  };
}
