// Reconciles a replica's device when there are API credentials: verifies it, retags it, or replaces it.
import { isKubeError } from '../../cluster/kube-api.js';
import { ApiError, attempt, type ControlPlane, type Device } from '../../control-plane/control-plane.js';
import type { DeviceRecord } from '../../model/generated.js';
import { digest } from '../../model/names.js';
import { failed, pending, type Problem } from '../../model/problems.js';
import { ResyncAfter } from '../../model/resync-after.js';
import type { ObservedReplica } from '../../proxy/observe.js';
import type { Context } from '../context.js';
import { problemOf, recordsOf, type Plan, type Reconciled, type ReplicaRecords } from '../plan.js';
import { isAged, issueKey, latestKey, lostKey, replicaKey, revokeLostKey, tagsOf } from './keys.js';
import { countLookup, lookupDelay } from './lookup-limit.js';
import { deleteDevices } from './removal.js';
import { storedRecords } from './stored-records.js';
import { isStale, stateVersionOf, toRecord, verify, type Findings } from './verify.js';
import { publishable } from './without-api.js';

interface Case {
  context: Context;
  api: ControlPlane;
  plan: Plan;
  replica: ObservedReplica;
  records: ReplicaRecords;
  podReady: boolean;
  /** Digest of all the inputs whose change calls for another lookup of the device. */
  checked: string;
}

export async function reconcileWithApi(
  context: Context,
  api: ControlPlane,
  plan: Plan,
  replica: ObservedReplica,
  podReady: boolean,
): Promise<Reconciled> {
  const { devices, key } = recordsOf(plan, replica.ordinal);
  const records = { devices, key: latestKey(context, plan, replica, key) };
  const { state } = replica;
  // Includes the generation, or undoing a tag edit could go unnoticed if a stale sync has restored the old digest.
  const wanted = [plan.owner.metadata.generation, tagsOf(context, plan), plan.subnets?.(replica.ordinal)];
  const checked = digest(JSON.stringify([state.reportedId, state.hostname, state.ips, state.asksForKey, wanted]));
  const subject: Case = { context, api, plan, replica, records, podReady, checked };

  if (await isSettled(subject)) return { ...asRecorded(subject), authKey: undefined };
  if (isStale(stateVersionOf(plan.proxy.stateSecret(replica.ordinal)), devices)) return asRecorded(subject);
  // With no device to look up, the only possible call mints a key, and keys have their own back-off.
  if (!state.reportedId && devices.length === 0) return lookUpDevice(subject);
  const delay = lookupDelay(context, replicaKey(plan, replica));
  if (delay) return { ...asRecorded(subject), ...delay };
  const reconciled = await lookUpDevice(subject);
  countLookup(context, replicaKey(plan, replica), reconciled.problem);
  return reconciled;
}

async function lookUpDevice(subject: Case): Promise<Reconciled> {
  const { api, replica, records, podReady } = subject;
  const findings = await attempt(() => verify(api, replica, records.devices));
  if (findings instanceof ApiError)
    return { ...asRecorded(await withStoredDevices(subject)), problem: problemOf(findings) };
  if (findings.live) return keepLive(subject, findings.live, findings.former);
  // A ready pod is not waiting for a key, even if its state Secret still has a request from an earlier outage.
  const unaware = podReady && findings.missing;
  return { ...(await replace(subject, findings)), lostDevice: unaware ? lossOf(subject) : undefined };
}

/** A stale call whose lookup fails must not erase the record that the sync before it has just written. */
async function withStoredDevices(subject: Case): Promise<Case> {
  const { context, plan, replica, records } = subject;
  if (records.devices.length > 0) return subject;
  const stored = await storedRecords(context, plan, replica.ordinal);
  return isKubeError(stored) ? subject : { ...subject, records: { ...records, devices: stored.devices } };
}

/** Identifies a loss by device id and last verification, so that a real loss after a false alarm counts as new. */
function lossOf({ replica: { state }, records }: Case): string | undefined {
  const verified = records.devices.find(({ id }) => id === state.reportedId)?.stateVersion;
  return verified ? `${state.reportedId ?? ''}@${digest(verified, 8)}` : state.reportedId;
}

async function isSettled({ context, api, plan, replica, records, podReady, checked }: Case): Promise<boolean> {
  const [record, ...others] = records.devices;
  if (record?.checked !== checked || others.length > 0 || lostKey(context, plan, replica)) return false;
  // A request for a key stays in the state Secret after an outage, so it counts only while the pod is not ready.
  return (podReady || !replica.state.asksForKey) && api.seemsPresent(record.id);
}

/** Changes nothing, and goes on publishing the device that was last verified. */
function asRecorded({ context, replica, records }: Case): Reconciled {
  const record = records.devices.find(({ gone, unsigned }) => !gone && !unsigned);
  const address = record && publishable(context, record.hostname, record.tailnetIPs);
  return { ...records, authKey: replica.config?.authKey, address };
}

async function keepLive(subject: Case, live: Device, former: Device[]): Promise<Reconciled> {
  const { context, api, plan, replica, records, podReady, checked } = subject;
  const error = await attempt(async () => {
    const tags = tagsOf(context, plan);
    if (!sameTags(live.tags, tags)) await api.setTags(live.id, tags);
    if (plan.subnets) await api.approveRoutes(live.id, plan.subnets(replica.ordinal));
  });
  const deletion = await deleteDevices(context, api, former);
  await revokeLostKey(context, api, plan, replica);
  const record = { ...toRecord(live, plan, replica), checked: error || live.unsigned ? undefined : checked };
  const earlier = records.devices.find(({ id }) => id === live.id);
  // Keep the old version if nothing else changed, or each lookup for a waiting pod would rewrite the status.
  if (earlier?.stateVersion && !earlier.gone && earlier.checked === record.checked)
    record.stateVersion = earlier.stateVersion;

  const address = publishable(context, record.hostname, record.tailnetIPs);
  const failure = error ?? deletion.error;
  let problem = failure && problemOf(failure);
  if (!address)
    problem ??= failed(
      `Device ${live.id} has no address within TAILNET_RANGES. Add the tailnet's range to that setting.`,
    );
  if (live.unsigned) problem ??= awaitSignature(live, live.unsigned.lockKey);
  if (replica.state.asksForKey && !podReady) {
    problem ??= pending(
      `Pod ${replica.pod} could not reach the control server. Its device is healthy and is kept; the pod tries again within three minutes.`,
    );
  }
  const devices = [record, ...deletion.left.map((device) => toRecord(device, plan, replica))];
  return { devices, key: records.key, authKey: undefined, address: live.unsigned ? undefined : address, problem };
}

function awaitSignature({ name, nodeKey }: Device, lockKey: string): Problem {
  const command = `tailscale lock sign nodekey:${nodeKey}${lockKey && ` tlpub:${lockKey}`}`;
  const message = `Tailnet lock keeps device ${name} from its peers until it is signed. On a signing node, run: ${command}`;
  return pending(message, ResyncAfter.awaitingAdmin);
}

function sameTags(left: string[], right: string[]): boolean {
  const canonical = (tags: string[]): string =>
    tags
      .map((tag) => tag.toLowerCase())
      .sort()
      .join();
  return canonical(left) === canonical(right);
}

/**
 * For a replica with no working device. It gets a key if it never had a device, asks for one or cannot ask, or if its
 * key has aged.
 */
async function replace(subject: Case, findings: Findings): Promise<Reconciled> {
  const { context, api, plan, replica, records } = subject;
  const { state, config } = replica;
  const recorded = (device: Device): DeviceRecord =>
    records.devices.find(({ id }) => id === device.id) ?? toRecord(device, plan, replica);
  const hasSecrets = (config ?? plan.proxy.stateSecret(replica.ordinal)) !== undefined;
  const isFirstSync = !plan.owner.status && !hasSecrets;
  // The sync after the first may see the new Secrets and not yet the status, whose record lets the key be revoked.
  const key = records.key ?? (plan.owner.status || isFirstSync ? undefined : await storedKey(subject));
  const waiting = { key, authKey: config?.authKey, devices: findings.former.map(recorded) };

  const mayAsk = !plan.proxy.program.needsRestartForKey;
  if (mayAsk && !state.asksForKey && (state.reportedId || findings.former.length > 0)) {
    return { ...waiting, devices: [...waiting.devices, ...findings.gone], problem: explainLoss(replica, findings) };
  }
  // A parent's first key is created with its config Secret, which saves two writes. Any other waits for that Secret,
  // or a quota that refuses the Secret would cost a key per retry.
  if (!config && !isFirstSync) return waiting;
  const hasUnusedKey = config?.authKey && config.authKey !== state.rejectedKey;
  if (hasUnusedKey && !isAged(replica, records.key, context.now)) return waiting;

  // Delete the old device first, so that the new one gets its hostname.
  const deletion = await deleteDevices(context, api, findings.former);
  if (deletion.error) return { ...waiting, devices: deletion.left.map(recorded), problem: problemOf(deletion.error) };
  return { devices: [], ...(await issueKey(context, api, plan, replica, records.key)) };
}

async function storedKey({ context, plan, replica }: Case): Promise<ReplicaRecords['key']> {
  const stored = await storedRecords(context, plan, replica.ordinal);
  return isKubeError(stored) ? undefined : stored.key;
}

function explainLoss({ pod, state }: ObservedReplica, { foreign, former }: Findings): Problem {
  const remedy = `Restore the Secret, or delete pod ${pod} to get a new device.`;
  if (foreign)
    return failed(`Secret ${pod} names a device whose keys it does not hold, so that device is left alone. ${remedy}`);
  if (former.some((device) => !device.expired))
    return failed(`Secret ${pod} has lost the identity of its device. ${remedy}`);
  const fate = former.length > 0 ? 'has expired' : 'is not on the tailnet';
  return pending(
    `Device ${state.reportedId ?? former[0]?.id ?? ''} ${fate}. Pod ${pod} gets a new one when it restarts.`,
  );
}
