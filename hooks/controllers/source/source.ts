// Gives a user's object its Exposure, and shows that Exposure's status on it.
import type { HookContext } from '../../fleet/context.js';
import { SLOW_AFTER_SECONDS } from '../../fleet/diagnose.js';
import { ConditionType, findCondition, secondsSince } from '../../model/conditions.js';
import type {
  Condition,
  DecoratorReply,
  Exposure,
  ExposureStatus,
  Gateway,
  KubeObject,
  Service,
  Settings,
} from '../../model/generated.js';
import { EXPOSURE_FINALIZER } from '../../model/keys.js';
import { exposureName } from '../../model/names.js';
import { isDeleting, namespaceOf, unique, type Child, type ObjectSet } from '../../model/objects.js';
import { isManagedByOfficial, isMigrating } from '../../model/official.js';
import { backOff, invalid, pending, soonest, type Problem, type Summary } from '../../model/problems.js';
import { ResyncAfter } from '../../model/resync-after.js';
import { awaitsBackend, trafficOf } from '../../model/traffic.js';
import { warnManagedByOfficial } from '../../reconcile/official-operator.js';
import { claimOf } from '../../sources/claim.js';
import { findMistypedClass, findMistypedGatewayClass } from '../../sources/mistyped-class.js';
import { bounded, readExposure } from '../../sources/read.js';
import { ownCondition } from '../../sources/service/status.js';
import type { Source, SourceReport } from '../../sources/source.js';
import { findUnknownKeys } from '../../sources/unknown-keys.js';
import { notAsWritten, warnPeriodically } from '../../status/events.js';
import { subjectOf } from '../../status/subjects.js';
import { starting } from '../../workloads/dedicated/outcome.js';
import { joining } from '../../workloads/pool/allocations.js';

const BLOCKED_AFTER_SECONDS = 30;

export async function decorate(
  context: Pick<HookContext, 'settings' | 'cluster' | 'now' | 'memory'>,
  source: Source,
  object: KubeObject,
  attachments: ObjectSet,
  related: ObjectSet,
): Promise<DecoratorReply> {
  const { cluster, settings, now } = context;
  const observed = attachments.find('Exposure', exposureName(source.kind, object.metadata.name), namespaceOf(object));
  const claim = claimOf(source, object, settings, observed?.spec.source.claim, related);
  const publish = async (report?: SourceReport): Promise<number | undefined> => {
    const written = !cluster || !source.publish || (await source.publish(object, report, cluster, settings));
    return written ? undefined : ResyncAfter.inProgress;
  };
  const mistyped = claim ? undefined : mistypedClassOf(source, object, related, settings);
  if (mistyped) warnPeriodically(context, subjectOf(object), notAsWritten(mistyped));
  if (!claim && !observed && (settings.BESIDE_OFFICIAL || isManagedByOfficial(object))) {
    if (!settings.BESIDE_OFFICIAL && source.claim(object, settings, undefined))
      await warnManagedByOfficial(context, object);
    return { status: null, attachments: [] };
  }
  if (!claim) {
    for (const warning of unclaimedWarnings(source, object))
      warnPeriodically(context, subjectOf(object), notAsWritten(warning));
    const published = observed && (observed.status?.addresses ?? []).flatMap(({ ips }) => ips);
    return { status: source.releasedStatus(object, published), attachments: [], resyncAfterSeconds: await publish() };
  }

  const exposure = readExposure({ source, object, claim, related, settings, earlier: observed });
  const report = { ...reportOf(exposure, observed?.status), related };
  // Metacontroller ignores "already exists" errors, and deleting an earlier Exposure triggers no sync.
  const waited = observed ? undefined : secondsWaiting(context, object);
  if (waited !== undefined && waited >= BLOCKED_AFTER_SECONDS && !exposure.spec.problem) {
    report.summary = blocked(exposure);
    const { reason, message } = report.summary;
    warnPeriodically(context, subjectOf(object), { type: 'Warning', reason, message });
  }
  const quiet =
    cluster && source.kind === 'Service' ? secondsQuiet(object, report, exposure, !!observed, now) : undefined;
  return {
    status: (quiet ?? isMigrating(object)) ? null : source.status(object, report, now, settings),
    attachments: [withFinalizer(exposure, observed)],
    resyncAfterSeconds: soonest(
      quiet,
      waited === undefined ? undefined : backOff(waited, 2),
      awaitsBackend(trafficOf(exposure)) ? ResyncAfter.recheck : undefined,
      await publish(report),
    ),
  };
}

/** Warns of mistyped keys, which may be why the object is not ours, unless the official operator manages it. */
export function unclaimedWarnings({ kind }: Source, object: KubeObject): string[] {
  return isManagedByOfficial(object) || isDeleting(object) ? [] : bounded(findUnknownKeys(kind, object));
}

function mistypedClassOf(
  { kind }: Source,
  object: KubeObject,
  related: ObjectSet,
  settings: Settings,
): string | undefined {
  return kind === 'Gateway'
    ? findMistypedGatewayClass(object as Gateway, related)
    : findMistypedClass(kind, object, settings);
}

/** Saves Metacontroller the write that adds the finalizer. Its merge replaces the list, so repeat the others. */
function withFinalizer(exposure: Child & Exposure, observed: Exposure | undefined): Child & Exposure {
  const finalizers = unique([...(observed?.metadata.finalizers ?? []), EXPOSURE_FINALIZER]);
  return { ...exposure, metadata: { ...exposure.metadata, finalizers } };
}

export function reportOf({ metadata, spec }: Exposure, status: ExposureStatus | undefined): SourceReport {
  const condition = findCondition(status?.conditions, ConditionType.proxy);
  const waiting = spec.options.pool ? joining(spec.options.pool) : starting(metadata.name);
  const unanswered = spec.problem ? invalid(spec.problem) : waiting;
  return {
    claim: spec.source.claim,
    summary: condition
      ? { reason: condition.reason as Summary['reason'], message: condition.message ?? '' }
      : unanswered,
    addresses: status?.addresses ?? [],
    webPorts: status?.webPorts ?? [],
    spec,
    status,
  };
}

/**
 * How much longer a new Service goes without a condition. To say that its proxy is starting would cost two writes, and
 * most proxies serve within seconds. Any other news is shown at once.
 */
function secondsQuiet(
  { metadata: { creationTimestamp }, status }: Pick<Service, 'metadata' | 'status'>,
  report: SourceReport,
  exposure: Exposure,
  isObserved: boolean,
  now: number,
): number | undefined {
  const isBlank = !ownCondition(status?.conditions) && !status?.loadBalancer?.ingress;
  const isStarting = report.summary.message === starting(exposure.metadata.name).message;
  // An Exposure that has not appeared may be blocked, and the condition is what times that wait.
  const left = (isObserved ? SLOW_AFTER_SECONDS : BLOCKED_AFTER_SECONDS) - secondsSince(creationTimestamp, now);
  return creationTimestamp && isBlank && isStarting && left > 0 ? left : undefined;
}

function secondsWaiting(
  { memory, now }: Pick<HookContext, 'memory' | 'now'>,
  { metadata: { uid, generation }, status }: KubeObject & { status?: { conditions?: Condition[] | null } | null },
): number {
  const condition = ownCondition(status?.conditions);
  if (condition) return condition.status === 'False' ? secondsSince(condition.lastTransitionTime, now) : 0;
  // A Service has no generation, and is about to get its condition.
  if (!uid || !generation) return 0;
  return memory.secondsAwaited(`${uid}/${generation}`, now);
}

function blocked({ metadata: { name, namespace = '' } }: Exposure): Problem {
  return pending(
    `Exposure ${name} has not been created. An earlier Exposure of that name may be in the way. See why with: kubectl -n ${namespace} describe exposure ${name}`,
  );
}
