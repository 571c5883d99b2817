// Takes replicas away: the pod stops, then the device is deleted, and only then may its Secrets go.
import { ApiError, attempt, type ControlPlane, type Device } from '../control-plane/control-plane.js';
import { failed, pending } from '../model/conditions.js';
import type { DeviceRecord } from '../model/generated.js';
import type { ObservedReplica } from '../proxy/observe.js';
import type { Context } from './context.js';
import { latestKey, revokeKey } from './keys.js';
import { recordsOf, troubleOf, type Plan, type Records, type Trouble } from './plan.js';
import { toRecord, verify } from './verify.js';

/** A pod that outlives every child of its proxy by this long was orphaned on purpose. */
const ORPHANED_AFTER_SECONDS = 30;
/** How far Metacontroller's view of a state Secret is assumed to lag, at worst. */
const UNSEEN_LOGIN_SECONDS = 30;

/** A device that stays on the tailnet. Only a verified one has a fingerprint. */
export interface LeftDevice extends Pick<DeviceRecord, 'id' | 'hostname'> {
  fingerprint?: string;
  why: 'deadline' | 'no API' | 'orphaned';
}

export interface Retirement extends Records {
  ordinal: number;
  stopped: boolean;
  done: boolean;
  left: LeftDevice[];
  trouble?: Trouble;
}

export async function deleteDevices(
  context: Context,
  api: ControlPlane,
  devices: Device[],
): Promise<{ left: Device[]; error?: ApiError }> {
  for (const [index, device] of devices.entries()) {
    const error = await attempt(() => api.deleteDevice(device.id));
    if (error) return { left: devices.slice(index), error };
    context.metrics.devicesDeleted.inc();
    context.log.info({ device: device.id, hostname: device.name }, 'Deleted a device');
  }
  return { left: [] };
}

export async function retire(
  context: Context,
  plan: Plan,
  replica: ObservedReplica,
  waited: number,
): Promise<Retirement> {
  const { credentials, settings } = context;
  const { ordinal, state } = replica;
  const records = recordsOf(plan, ordinal);
  const overdue = waited >= settings.DEVICE_DELETE_DEADLINE_SECONDS;
  const done = (devices: Omit<LeftDevice, 'why'>[], why: LeftDevice['why']): Retirement => {
    const unverified =
      state.claimedId && devices.length === 0 ? [{ id: state.claimedId, hostname: state.hostname }] : [];
    const left = [...devices, ...unverified].map((device) => ({ ...device, why }));
    return { ordinal, stopped: true, done: true, devices: [], key: undefined, left };
  };
  const wait = (stopped: boolean, trouble: Trouble, devices = records.devices): Retirement => ({
    ordinal,
    stopped,
    done: false,
    devices,
    key: records.key,
    left: [],
    trouble,
  });
  const present = records.devices.filter(({ gone }) => !gone);

  const pod = await podFate(context, plan, replica, waited);
  if (pod === 'orphaned') return done(present, 'orphaned');
  // A pod on a lost node never stops, so the deadline bounds this wait too, though never below a pod's own grace.
  if (pod === 'running' && !(overdue && waited >= 60)) {
    return wait(false, {
      ...pending(`Waiting for pod ${replica.pod} to stop.`),
      retryAfter: 2 + Math.min(28, waited / 4),
    });
  }

  const { api } = credentials;
  if (!api) {
    if (present.length === 0) return done([], 'no API');
    const message = `The device of pod ${replica.pod} cannot be deleted without API credentials. Restore them.`;
    return overdue ? done(present, 'deadline') : wait(true, { ...failed(message), retryAfter: 15 });
  }
  if (!overdue && waited < UNSEEN_LOGIN_SECONDS && mayHaveJoinedUnseen(plan, replica, records)) {
    const message = `Waiting to see whether pod ${replica.pod} joined the tailnet before it stopped.`;
    return wait(true, { ...pending(message), retryAfter: UNSEEN_LOGIN_SECONDS - waited });
  }
  const { remaining, error } = await deleteAll(context, api, plan, replica);
  if (!error) return { ...done([], 'deadline'), left: [] };
  if (overdue)
    return done(
      remaining.filter(({ gone }) => !gone),
      'deadline',
    );
  const retryAfter = Math.min(error.retryAfterSeconds, settings.DEVICE_DELETE_DEADLINE_SECONDS - waited);
  return wait(true, { ...troubleOf(error), retryAfter }, remaining);
}

/** Dropping the Secret on the word of a stale cache would lose the only trace of a device that has just logged in. */
function mayHaveJoinedUnseen({ proxy }: Plan, { state, config }: ObservedReplica, { key }: Records): boolean {
  const couldLogIn = proxy.statefulSet && state.version && (key ?? config?.authKey);
  return Boolean(couldLogIn) && (!state.claimedId || state.asksForKey);
}

async function deleteAll(
  context: Context,
  api: ControlPlane,
  plan: Plan,
  replica: ObservedReplica,
): Promise<{ remaining: DeviceRecord[]; error?: ApiError }> {
  const { devices, key } = recordsOf(plan, replica.ordinal);
  await revokeKey(api, replica, latestKey(context, plan, replica, key));
  const findings = await attempt(() => verify(api, replica, devices));
  if (findings instanceof ApiError) return { remaining: devices, error: findings };
  const { left, error } = await deleteDevices(context, api, [
    ...(findings.live ? [findings.live] : []),
    ...findings.former,
  ]);
  return { remaining: left.map((device) => toRecord(device, replica)), error };
}

async function podFate(
  context: Context,
  { owner, proxy }: Plan,
  replica: ObservedReplica,
  waited: number,
): Promise<'running' | 'stopped' | 'orphaned'> {
  const finalizers = owner.metadata.finalizers ?? [];
  if (owner.metadata.deletionTimestamp && finalizers.includes('orphan')) return 'orphaned';
  const set = proxy.statefulSet;
  // Under foreground deletion no scale-down is applied, so only the pod itself can tell.
  const setTells = set && !set.metadata.deletionTimestamp && !finalizers.includes('foregroundDeletion');
  if (setTells) {
    const { replicas = 0, observedGeneration = Infinity } = set.status ?? {};
    if (proxy.pods > replica.ordinal || replicas > proxy.pods || observedGeneration < (set.metadata.generation ?? 0))
      return 'running';
  }
  const pod = await context.cluster?.getPod(proxy.identity.namespace, replica.pod);
  if (!pod) return 'stopped';
  if (pod === 'unknown') return setTells ? 'stopped' : 'running';
  const alone = !set && proxy.ordinals.length === 0 && !pod.metadata.deletionTimestamp;
  return alone && waited >= ORPHANED_AFTER_SECONDS ? 'orphaned' : 'running';
}
