// Adds many members to a pool at once, in a whole cluster, and notes what each of them costs.
import { availableParallelism } from 'node:os';
import { auditMark, writesSince } from '../../cluster/support/audit.js';
import { hookPods } from '../../cluster/support/product.js';
import { figure, growth, now, sum } from './figures.js';
import { cpuSeconds, machineCpuSeconds, pidOf, podCpuSeconds } from './processes.js';
import { KUBERNETES, settle } from './trial.js';

const CLUSTER = [...KUBERNETES, 'kube-proxy', 'kubelet'];

/** CPU seconds so far. Here the hooks run in pods. */
export async function cpuOf({ daemons }) {
  const ofDaemon = (daemon) => cpuSeconds(pidOf(daemon));
  const ofHooks = sum((await hookPods()).flatMap((pod) => Object.values(podCpuSeconds(pod))));
  return {
    ...Object.fromEntries(daemons.map((daemon) => [daemon, daemon === 'hooks' ? ofHooks : ofDaemon(daemon)])),
    Kubernetes: sum(CLUSTER.map(ofDaemon)),
    'the whole machine': machineCpuSeconds(),
  };
}

/** `cpu` and `writes` are for one member, and run on until the last write. `busy` is the share of the cores in use. */
export async function addMembers(trial, count, shape) {
  const [mark, before, began] = [auditMark(), await cpuOf(trial.side), now()];
  const batch = await trial.services.expose(count, shape);
  const busy = (machineCpuSeconds() - before['the whole machine']) / (now() - began) / availableParallelism();
  await settle(trial);
  const used = Object.entries(growth(before, await cpuOf(trial.side)));
  const cpu = Object.fromEntries(used.map(([user, seconds]) => [user, seconds / count]));
  const writes = (await writesSince(mark, { user: trial.side.users })).length / count;
  return { ...batch, count, cpu, busy, writes };
}

/** A table's lines, with a column for each batch. */
export const memberCosts = (batches) => [
  ['Seconds', ...batches.map(({ seconds, count }) => figure(seconds / count))],
  ...[...new Set(batches.flatMap(({ cpu }) => Object.keys(cpu)))].map((user) => [
    `CPU seconds of ${user}`,
    ...batches.map(({ cpu }) => (user in cpu ? figure(cpu[user]) : '')),
  ]),
  ['Writes', ...batches.map(({ writes }) => figure(writes))],
  ['Share of the cores in use', ...batches.map(({ busy }) => figure(busy))],
];
