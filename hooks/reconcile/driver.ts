// Sequences the sync of every kind that has a proxy: observe, decide, act, render, refresh, report.
import { keptSecrets } from '../fleet/children.js';
import type { Context } from '../fleet/context.js';
import { reportLeftBehind } from '../fleet/devices/left-behind.js';
import { diagnose } from '../fleet/diagnose.js';
import { reconcileEndpoints, withEndpoints } from '../fleet/endpoints/endpoints.js';
import { replaceLostPods } from '../fleet/lost-nodes.js';
import type { Fleet, Outdated, Owner, Plan } from '../fleet/plan.js';
import { reconcileFleet } from '../fleet/reconcile.js';
import { refreshFleetConfig } from '../fleet/refresh-config.js';
import { rollOut } from '../fleet/rollout/rollout.js';
import { fleetStatus, nextResync } from '../fleet/status.js';
import { tailnetInUse, withTailnet } from '../fleet/tailnet.js';
import {
  formerNamespace,
  formerServer,
  onOtherTailnet,
  staysInNamespace,
  staysOnServer,
} from '../fleet/unconfirmed.js';
import type { CompositeReply, KubeObject } from '../model/generated.js';
import { ObjectSet, type Child } from '../model/objects.js';
import { backOff, problemsOf, soonest, type Problem } from '../model/problems.js';
import { ResyncAfter } from '../model/resync-after.js';
import { tailnetRules } from '../model/tailnets.js';
import { chooseClass, type ClassChoice } from '../proxy/class-choice.js';
import { ObservedProxy } from '../proxy/observe.js';
import { confirmsReplacing } from '../settings/policy.js';
import { findUnknownKeys } from '../sources/unknown-keys.js';
import { announce } from '../status/events.js';
import { subjectOf } from '../status/subjects.js';
import { withSteadyTransition } from '../status/transitions.js';
import { withUpToDateCondition } from '../status/up-to-date.js';
import { findProxyWarnings, withWarnings } from '../status/warnings.js';
import type { Call, Controller } from './controller.js';
import type { Acted, Desired, FleetKind, Observed, Rendered } from './fleet-kind.js';
import { findRefusedMove, onItsTailnet } from './tailnet-choice.js';

export function driven<
  Parent extends Owner,
  Decision extends Desired,
  Result extends Acted = Acted,
  Lookup = undefined,
>(kind: FleetKind<Parent, Decision, Result, Lookup>): Controller<Parent> {
  return {
    related: (parent, settings) => [
      ...kind.related(parent, settings),
      ...tailnetRules(kind.tailnet?.({ ...parent, status: undefined })),
    ],
    sync(hookContext, call) {
      const { parent, children } = call;
      const former = formerNamespace(parent, children, hookContext.settings);
      const home = former ? { ...hookContext.settings, OPERATOR_NAMESPACE: former } : hookContext.settings;
      const proxy = new ObservedProxy(kind.identity(parent, home), kind.program(parent), children);
      const tailnet = kind.tailnet && tailnetInUse(parent, proxy, kind.tailnet(parent));
      return hookContext.onTailnet(tailnet, (access) => {
        const context = { ...hookContext, ...access };
        return former
          ? driveInFormerNamespace(kind, context, { ...call, proxy }, former)
          : drive(kind, context, { ...call, proxy });
      });
    },
  };
}

/**
 * Syncs a proxy that is still in the previous OPERATOR_NAMESPACE. Once an admin confirms the move, the old replicas are
 * removed first, so that the new devices can take their hostnames.
 */
function driveInFormerNamespace<Parent extends Owner, Decision extends Desired, Result extends Acted, Lookup>(
  kind: FleetKind<Parent, Decision, Result, Lookup>,
  context: Context,
  call: Call<Parent> & { proxy: ObservedProxy },
  namespace: string,
): Promise<CompositeReply> {
  const { settings } = context;
  const there = { ...context, settings: { ...settings, OPERATOR_NAMESPACE: namespace } };
  if (!confirmsReplacing(settings, settings.OPERATOR_NAMESPACE))
    return drive(kind, there, call, staysInNamespace(namespace, settings));
  return drive(
    { ...kind, decide: (observed, found) => ({ ...kind.decide(observed, found), replicas: 0 }) },
    there,
    call,
  );
}

async function drive<Parent extends Owner, Decision extends Desired, Result extends Acted, Lookup>(
  kind: FleetKind<Parent, Decision, Result, Lookup>,
  context: Context,
  call: Call<Parent> & { proxy: ObservedProxy },
  unconfirmedMove?: Outdated,
): Promise<CompositeReply> {
  const { settings, now, cluster, tailnet } = context;
  const { parent, proxy, finalizing } = call;

  // Observe.
  const refusedMove = findRefusedMove(parent, kind.tailnet?.(parent), tailnet);
  const observed: Observed<Parent> = { ...call, settings, now, tailnet, refusedMove, access: accessOf(context) };
  const found = (await kind.lookUp?.(context, observed)) as Lookup;

  // Decide.
  const desired = onItsTailnet(context, observed, kind.decide(observed, found));
  const proxyClass = desired.proxyClass.inline ?? chooseClass(desired.proxyClass.name, call.related, proxy, settings);
  const plan = planOf(observed, desired, proxyClass);
  const decided = problemsOf(...desired.problems, plan.intent === 'remove' ? undefined : proxyClass.problem);

  // Act. No other step calls the control plane.
  const fleet = await reconcileFleet(context, plan);
  const sync = { ...observed, desired, fleet, problems: decided };
  const acted = (await kind.act?.(context, sync)) ?? ({} as Result);
  const onLostNodes = await replaceLostPods(context, fleet);
  const endpoints = await reconcileEndpoints(context, fleet, proxyClass.spec?.staticEndpoints);

  // Render.
  const rendered = kind.render(sync, acted);
  const server = formerServer(context, fleet);
  const inputs = {
    settings: server ? { ...settings, OPERATOR_LOGIN_SERVER: server.url } : settings,
    proxyClass: proxyClass.spec,
    workload: withEndpoints(rendered.workload, endpoints),
    mintsKeys: observed.access.hasApi,
  };
  const rollout = await rollOut(context, fleet, inputs, desired.proxyClass);
  const ofKind = childrenOfKind(fleet, rendered, endpoints.services, finalizing);
  const replaced = new ObjectSet(ofKind);
  const ofFleet = rollout.children.filter((child) => !replaced.has(child));
  const kept = keptSecrets(fleet, [...ofFleet, ...ofKind], rendered.released);
  const children = withTailnet([...ofFleet, ...ofKind, ...kept], tailnet);

  // Refresh the mounted config.
  const refresh = await refreshFleetConfig(context, fleet, rendered, children);

  // Report.
  const isUnseen = (child: Child): boolean => !proxy.children.has(child);
  const diagnosis = await diagnose(context, fleet, rendered.workload, ofFleet.find(isUnseen));
  const problems = problemsOf(...decided, ...onLostNodes, ...fleet.problems, diagnosis, ...(acted.problems ?? []));
  const report = kind.report({ ...sync, problems }, acted, children);
  const finalized = finalizing && fleet.removed && acted.unfinished === undefined && hasNoChildToWaitFor(call);
  const subject = kind.subject?.(parent) ?? subjectOf(parent);
  reportLeftBehind(context, fleet, subject);
  const [ready] = report.conditions;
  const unconfirmed =
    unconfirmedMove ?? outdatedForTailnet(context, fleet, problems) ?? (server && staysOnServer(context));
  const outdated = unconfirmed ?? report.outdated ?? rollout.outdated;
  const proxyWarnings =
    plan.intent === 'run'
      ? [...findProxyWarnings(desired.proxyClass.name, proxyClass.spec, rendered, ofFleet), ...endpoints.warnings]
      : [];
  // A parent with a `subject` stands for a user's object, whose warnings are already in the parent's spec.
  const unknownKeys = kind.subject ? [] : findUnknownKeys(parent.kind ?? '', parent);
  const warnings = [...proxyWarnings, ...unknownKeys, ...(report.warnings ?? [])];
  if (ready && !report.silent)
    announce(context, subject, parent, { ready, routine: report.routine, warnings, outdated });
  if (finalized && report.finalizedEvent) cluster?.recordEvent(subject, report.finalizedEvent, parent.metadata.uid);

  const told = withUpToDateCondition(
    withWarnings(report.conditions, warnings, parent.status?.conditions, now),
    outdated,
    parent,
    now,
  );
  const conditions = withSteadyTransition(context, parent, told);
  return {
    status: { ...fleetStatus(fleet, refresh.digest, tailnet), ...report.status, conditions },
    children,
    resyncAfterSeconds: soonest(
      ...problems.map(({ retryAfter }) => retryAfter),
      nextResync(fleet),
      acted.unfinished,
      report.retryAfter,
      endpoints.retryAfter,
      outdated?.retryAfter,
      refresh.failed ? ResyncAfter.retry : undefined,
      // Metacontroller ignores "already exists" errors, and deleting the conflicting object triggers no sync.
      children.some(isUnseen) ? backOff(fleet.unready?.seconds ?? 0, ResyncAfter.retry) : undefined,
    ),
    finalized: finalizing ? finalized : undefined,
  };
}

/** Reports wrong-tailnet credentials on a proxy that made no API call. If it made one, they are already its problem. */
function outdatedForTailnet({ otherTailnet }: Context, { replicas }: Fleet, [first]: Problem[]): Outdated | undefined {
  const isConcerned = replicas.length > 0 && first?.message !== otherTailnet;
  return otherTailnet && isConcerned ? onOtherTailnet(otherTailnet) : undefined;
}

function accessOf({ credentials }: Context): Observed<unknown>['access'] {
  const { kind, api } = credentials;
  const advice = kind === 'none' ? credentials.advice : undefined;
  return { kind, advice, hasApi: api !== undefined, hasServices: api?.services !== undefined };
}

/** A new proxy does not start without its ProxyClass. A running one continues with the class that it last had. */
function planOf({ parent, proxy, finalizing }: Observed<Owner>, desired: Desired, proxyClass: ClassChoice): Plan {
  const { replicas, tags, ephemeral, subnets, isHandedOver, records } = desired;
  const owner = records ? { ...parent, status: records } : parent;
  const plan = { owner, proxy, replicas, tags, ephemeral, subnets, isHandedOver };
  if (finalizing) return { ...plan, intent: 'remove' };
  const cannotStart = desired.intent === 'run' && proxyClass.problem && !proxy.statefulSet;
  return { ...plan, intent: cannotStart ? 'pause' : desired.intent };
}

function childrenOfKind(
  fleet: Fleet,
  { proxyChildren = [], children = [] }: Rendered,
  endpointServices: Child[],
  finalizing: boolean,
): Child[] {
  const { intent, proxy } = fleet.plan;
  return [
    ...(fleet.removed
      ? []
      : [...proxyChildren, ...endpointServices].filter((child) => intent === 'run' || proxy.children.has(child))),
    ...(finalizing ? [] : children),
  ];
}

/** Under foreground or orphan deletion Metacontroller stops managing children, so it will not delete them either. */
function hasNoChildToWaitFor({ parent, children }: Call<KubeObject>): boolean {
  const finalizers = parent.metadata.finalizers ?? [];
  return children.isEmpty || finalizers.includes('foregroundDeletion') || finalizers.includes('orphan');
}
