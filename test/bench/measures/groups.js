// Many members at once for a ProxyGroup of each type, with real pods, for each side.
import assert from 'node:assert/strict';
import { kube, ref } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';
import { conditionOf, fetched, LOAD_BALANCER } from '../../cluster/support/product.js';
import { startApp } from '../../cluster/support/workloads.js';
import { figure, say } from '../support/figures.js';
import { addMembers, memberCosts } from '../support/members.js';
import { createNamespaces, hostnameOf, Services } from '../support/services.js';
import { withEachSide } from '../support/whole-cluster.js';

const CHECKED = 10;

/** For each type, what a member is, and how to tell that one works. */
const typesFor = (client, services, target) => ({
  ingress: {
    spec: { ...LOAD_BALANCER, selector: { app: 'member' } },
    async check(service) {
      const [ip] = services.addressed.get(hostnameOf(service)).addresses;
      assert.equal((await fetched(client, `http://${ip}/`, {}, 120)).name, 'member');
    },
  },
  egress: {
    annotations: { 'tailscale.com/tailnet-ip': target.ipv4 },
    spec: { type: 'ExternalName', externalName: 'placeholder', selector: undefined, ports: [{ port: 80 }] },
    async check({ metadata: { name, namespace } }) {
      const url = `http://${name}.${namespace}.svc.cluster.local/`;
      await eventually(`${url} answers`, async () => (await fetch(url, { signal: AbortSignal.timeout(2000) })).ok, 120);
    },
  },
});

async function fill(trial, count, type, { annotations, spec, check }) {
  const group = await kube.create({ ...ref('ProxyGroup', type), spec: { type, replicas: 2 } });
  const isReady = async () => conditionOf(await kube.get(group), 'ProxyGroupReady')?.status === 'True';
  await eventually(`the ${type} group is ready`, isReady, 120);
  const batch = await addMembers(trial, count, {
    annotations: { ...annotations, 'tailscale.com/proxy-group': type },
    spec,
  });
  say(`${trial.side.name}: ${count} members of an ${type} group in ${figure(batch.seconds)} s`);
  for (const service of batch.services.filter((_, index) => index % Math.ceil(count / CHECKED) === 0))
    await check(service);
  return batch;
}

export default async function groups({ sized, namespaces }) {
  const count = sized(200);
  const [own, other] = await withEachSide(async (trial) => {
    const names = await createNamespaces(namespaces);
    const target = await trial.tailnet.startClient({ hostname: 'target' });
    await Promise.all([target.serveEcho(80), ...names.map((namespace) => startApp(namespace, 'member'))]);
    const services = new Services(names, trial.signal);
    const batches = {};
    for (const [type, member] of Object.entries(typesFor(trial.client, services, target)))
      batches[type] = await fill({ ...trial, services }, count, type, member);
    return batches;
  });
  const types = Object.keys(own);
  const rows = types.map((type) => {
    const [ours, theirs] = [own[type].seconds, other[type].seconds];
    return {
      measure: `${count} members of an ${type} ProxyGroup`,
      result: `${figure(ours)} s, the peer ${figure(theirs)} s: ${figure(theirs / ours)} times its speed`,
      target: '3 times as fast as the peer',
      met: theirs >= 3 * ours,
    };
  });
  const head = ['', ...types.flatMap((type) => [type, "The peer's"])];
  const lines = memberCosts(types.flatMap((type) => [own[type], other[type]]));
  return { rows, tables: [{ title: 'For each member of a ProxyGroup', head, lines }] };
}
