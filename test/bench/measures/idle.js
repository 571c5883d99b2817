// The memory of each side's controllers at rest, with real pods.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { kube, ref } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';
import { conditionOf, hookPods } from '../../cluster/support/product.js';
import { APP, offer } from '../../cluster/support/scenarios.js';
import { createNamespace, startApp } from '../../cluster/support/workloads.js';
import { figure, samples, sum } from '../support/figures.js';
import { peer } from '../support/peer.js';
import { memory, pidOf, podMemory } from '../support/processes.js';
import { proxyPodOf, withEachSide } from '../support/whole-cluster.js';

const HOOK_LIMIT_MIB = 90;

async function rest({ side }, count, seconds) {
  const namespace = await createNamespace('idle');
  await startApp(namespace, APP);
  const services = await samples(count, (index) => offer(namespace, `idle-${index}`));
  const isReady = async () =>
    (await kube.list(ref('Service', undefined, namespace))).filter((one) => conditionOf(one)?.status === 'True');
  await eventually('every Service is ready', async () => (await isReady()).length === count, 300);
  await sleep(seconds * 1000);
  const present = (pod) => podMemory(pod, 'present');
  const hooks = side === peer ? [] : (await hookPods()).map(present);
  const proxies = (await Promise.all(services.map(proxyPodOf))).map(present);
  assert([...hooks, ...proxies].every(Boolean), 'a pod has no process');
  return { controller: memory(pidOf(side.daemons[0])).present, hooks, proxies: sum(proxies) };
}

export default async function idle({ sized }) {
  const [count, seconds] = [sized(20), sized(600)];
  const [own, other] = await withEachSide((trial) => rest(trial, count, seconds));
  const controllers = own.controller + sum(own.hooks);
  const rows = [
    {
      measure: `Each hook replica, ${seconds} s after ${count} Services became ready`,
      result: `${own.hooks.map(figure).join(' and ')} MiB`,
      target: `at most ${HOOK_LIMIT_MIB} MiB`,
      met: Math.max(...own.hooks) <= HOOK_LIMIT_MIB,
    },
    {
      measure: 'The hooks and Metacontroller then',
      result: `${figure(controllers)} MiB (Metacontroller ${figure(own.controller)}), the peer ${figure(other.controller)} MiB`,
    },
    {
      measure: 'The whole install then, with its proxies',
      result: `${figure(controllers + own.proxies)} MiB, the peer's ${figure(other.controller + other.proxies)} MiB`,
    },
  ];
  return { rows };
}
