// One TCP download from a pod, through each kind of proxy, to a client on the tailnet.
import assert from 'node:assert/strict';
import { kube } from '../../cluster/support/cluster.js';
import { exposed, fetched, LOAD_BALANCER } from '../../cluster/support/product.js';
import { createNamespace, serviceFor, startApp } from '../../cluster/support/workloads.js';
import { samples, spread } from '../support/figures.js';
import { installed } from '../support/whole-cluster.js';

const MODES = ['userspace', 'kernel'];
const SAMPLES = 3;

export default async function throughput({ sized }) {
  const { client } = await installed();
  const namespace = await createNamespace('throughput', { level: 'privileged' });
  await startApp(namespace, 'files');
  const addresses = await Promise.all(
    MODES.map(async (mode) => {
      const shape = {
        annotations: { 'tailnet-lb.dev/mode': mode },
        spec: { ...LOAD_BALANCER, selector: { app: 'files' } },
      };
      const { ip } = await exposed(await kube.create(serviceFor(namespace, mode, shape)));
      await fetched(client, `http://${ip}/`);
      return ip;
    }),
  );

  async function megabits(ip) {
    const { bytes, bytesPerSecond } = await client.download(`http://${ip}/bytes?n=${sized(2 ** 28)}`, {
      timeoutMs: 5000,
    });
    assert(bytes > 0, `nothing arrived from ${ip}`);
    return (bytesPerSecond * 8) / 1e6;
  }
  const round = () => samples(MODES.length, (index) => megabits(addresses[index]));
  // The first transfer may still go through the relay.
  await round();
  const rounds = await samples(SAMPLES, round);
  const peers = await client.peers();
  const rows = MODES.map((mode, index) => {
    const { direct } = peers.find(({ ips }) => ips.includes(addresses[index]));
    const rates = rounds.map((rates) => rates[index]);
    return {
      measure: `Throughput, ${mode} proxy`,
      result: `${spread(rates, 'Mbit/s')}, ${direct ? 'direct' : 'relayed'}`,
    };
  });
  return { rows };
}
