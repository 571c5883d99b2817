// What a ClusterConfig and a ProxyGroup share: kernel-mode replicas in the operator's namespace that forward for members.
import { applyFleet } from '../../fleet/apply.js';
import type { Context } from '../../fleet/context.js';
import { reportLeftBehind } from '../../fleet/left-behind.js';
import type { FleetStatus, Plan } from '../../fleet/plan.js';
import { tendFleet, type Fleet } from '../../fleet/tend.js';
import { ConditionType, created, nextCondition, pending, soonest, type Verdict } from '../../model/conditions.js';
import type { CompositeReply, Condition, KubeObject, PoolAddress, RelatedRule } from '../../model/generated.js';
import { Label } from '../../model/keys.js';
import type { Child } from '../../model/objects.js';
import { chooseClass, classRules, type ClassChoice } from '../../proxy/class-choice.js';
import { ConfigFile } from '../../proxy/config.js';
import { CONFIG_DIRECTORY } from '../../proxy/containers.js';
import { identityOf } from '../../proxy/identity.js';
import { ObservedProxy } from '../../proxy/observe.js';
import type { Workload } from '../../proxy/workload.js';
import { isCollected, subjectOf, type Call } from '../controller.js';
import { memberRule, membersOf, oldestFirst, type Member, type PoolRef } from './members.js';
import { renderPlace, type Place } from './places.js';

export interface PoolParent extends KubeObject {
  spec: { tags?: string[]; proxyClass?: string };
  status?: FleetStatus & { conditions?: Condition[] };
}

export interface PoolShape extends Pick<Plan, 'replicas' | 'routes'> {
  /** Why the spec is not in force. */
  obstacle: Verdict | undefined;
  /** Whether the obstacle leaves the pool with nothing that it could run. */
  halted: boolean;
}

export interface Pool {
  ref: PoolRef;
  call: Call<PoolParent>;
  fleet: Fleet;
  members: Member[];
  /** Oldest first. */
  addresses: PoolAddress[];
  proxyClass: ClassChoice;
  obstacle: Verdict | undefined;
  /** Why no new member can be given an address now. */
  closed: Verdict | undefined;
}

/** What a kind of pool makes of its members. */
export interface Arrangement {
  places: Place[];
  workload: Omit<Workload, 'mode' | 'proxyClass'>;
  children: Child[];
  /** The content of any other mounted files, as the cluster has them. */
  otherFiles?: string;
  status: object;
  /** Work that is unfinished, which also holds up the pool's deletion. */
  unfinished?: { trouble?: Verdict; retryAfter: number };
  note?: string;
}

const REASON_SUFFIX = {
  ProxyCreated: 'Ready',
  ProxyPending: 'Creating',
  ProxyInvalid: 'Invalid',
  ProxyFailed: 'CreationFailed',
};

export function poolRules(
  kind: PoolRef['kind'],
  { metadata, spec }: PoolParent,
  defaultClass: string | undefined,
): RelatedRule[] {
  return [memberRule({ kind, name: metadata.name }), ...classRules(spec.proxyClass || defaultClass)];
}

export function observePool(
  { settings }: Context,
  kind: PoolRef['kind'],
  { parent, children }: Call<PoolParent>,
): ObservedProxy {
  return new ObservedProxy(identityOf({ kind, name: parent.metadata.name }, settings.OPERATOR_NAMESPACE), children);
}

export async function openPool(
  context: Context,
  kind: PoolRef['kind'],
  call: Call<PoolParent>,
  shape: PoolShape,
): Promise<Pool> {
  const { settings } = context;
  const { parent, children, related, finalizing } = call;
  const ref = { kind, name: parent.metadata.name };
  const proxy = observePool(context, kind, call);
  const proxyClass = chooseClass(parent.spec.proxyClass || settings.PROXY_DEFAULT_CLASS, related, proxy, settings);
  const obstacle = shape.obstacle ?? proxyClass.trouble;
  const halted = shape.halted || (proxyClass.trouble !== undefined && !proxy.statefulSet);
  const running = halted ? 'pause' : 'run';
  const tags = parent.spec.tags?.length ? parent.spec.tags : settings.PROXY_TAGS;
  const plan: Plan = {
    owner: parent,
    proxy,
    intent: finalizing ? 'remove' : running,
    replicas: shape.replicas,
    routes: shape.routes,
    tags,
    ephemeral: false,
  };

  let closed: Verdict | undefined;
  if (halted && obstacle) closed = { ...obstacle, message: `${kind} ${ref.name} is not running. ${obstacle.message}` };
  // Until its own Secrets are seen, restored PoolAddresses may exist that it has not adopted.
  else if (proxy.ordinals.length === 0)
    closed = pending(`${kind} ${ref.name} has no replica yet. See: kubectl describe ${kind.toLowerCase()} ${ref.name}`);
  const addresses = children.all('PoolAddress').toSorted(oldestFirst);
  const members = finalizing ? [] : membersOf(ref, related, settings);
  return { ref, call, fleet: await tendFleet(context, plan), members, addresses, proxyClass, obstacle, closed };
}

export async function closePool(context: Context, pool: Pool, arrangement: Arrangement): Promise<CompositeReply> {
  const { ref, call, fleet } = pool;
  const { proxy, intent } = fleet.plan;
  const env = {
    TS_INGRESS_PROXIES_CONFIG_PATH: `${CONFIG_DIRECTORY}/${ConfigFile.mappings}`,
    ...arrangement.workload.env,
  };
  const workload: Workload = { ...arrangement.workload, env, mode: 'kernel', proxyClass: pool.proxyClass.spec };
  const applied = await applyFleet(context, fleet, workload, arrangement.otherFiles);
  await reportLeftBehind(context, fleet, subjectOf(call.parent));

  const others = applied.removed
    ? []
    : arrangement.children.filter((child) => intent === 'run' || proxy.children.has(child));
  const places = call.finalizing ? [] : arrangement.places.map((place) => renderPlace(ref, proxy.identity, place));
  const observedPlaces = new Set(pool.addresses.map(({ metadata }) => metadata.name));
  const unseen =
    places.some(({ metadata }) => !observedPlaces.has(metadata.name)) ||
    others.some((child) => !proxy.children.has(child));
  const trouble = pool.obstacle ?? withRestoreHint(pool, applied.trouble) ?? arrangement.unfinished?.trouble;
  const finalized = applied.removed && !arrangement.unfinished && (call.children.isEmpty || isCollected(call.parent));
  return {
    status: {
      ...applied.status,
      ...arrangement.status,
      conditions: conditionsOf(pool, trouble, arrangement.note, context.now),
    },
    children: [...applied.children, ...others, ...places],
    resyncAfterSeconds: soonest(
      applied.resyncAfterSeconds,
      arrangement.unfinished?.retryAfter,
      unseen ? 5 : undefined,
      pool.obstacle && 30,
    ),
    finalized: call.finalizing ? finalized : undefined,
  };
}

/** Metacontroller finds a pool's children by its uid, which a restore changes. */
function withRestoreHint({ call, fleet: { plan } }: Pool, trouble: Verdict | undefined): Verdict | undefined {
  if (trouble?.reason !== 'ProxyFailed' || plan.proxy.ordinals.length > 0 || call.finalizing) return trouble;
  const { name, namespace } = plan.proxy.identity;
  const kinds =
    'pooladdresses,secrets,configmaps,serviceaccounts,roles,rolebindings,services,poddisruptionbudgets,statefulsets';
  const command = `kubectl -n ${namespace} label --overwrite ${kinds} -l ${Label.proxy}=${name} ${Label.controllerUid}=${call.parent.metadata.uid ?? ''}`;
  return { ...trouble, message: `${trouble.message} After a restore from backup, run: ${command}` };
}

function conditionsOf(
  { ref: { kind }, call, fleet }: Pool,
  trouble: Verdict | undefined,
  note: string | undefined,
  now: number,
): Condition[] {
  const serving = fleet.replicas.filter((replica) => replica.serving).length;
  const count = `${serving} of ${fleet.plan.replicas} replicas are ready.`;
  const whole = serving === fleet.plan.replicas && !call.finalizing;
  const verdict =
    trouble ??
    (whole
      ? created(note ? `${count} ${note}` : count)
      : pending(call.finalizing ? 'The pool is being removed.' : count));
  const ready = {
    type: ConditionType[kind],
    met: verdict.reason === 'ProxyCreated',
    reason: kind + REASON_SUFFIX[verdict.reason],
    message: verdict.message,
  };
  const availability = ConditionType[`${kind}Available`];
  const available = {
    type: availability,
    met: serving > 0,
    reason: serving > 0 ? availability : `${kind}Creating`,
    message: count,
  };
  const { metadata, status } = call.parent;
  return [ready, available].map((condition) => nextCondition(status?.conditions, condition, now, metadata.generation));
}
