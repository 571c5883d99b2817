// How a ClusterConfig's costs grow with its members, with real nodes and a real client.
import assert from 'node:assert/strict';
import { kube, ref } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';
import { fetched, hasCondition, hookCalls, LOAD_BALANCER } from '../../cluster/support/product.js';
import { startApp } from '../../cluster/support/workloads.js';
import { figure, growth, median, now, samples, say, spread } from '../support/figures.js';
import { addMembers, cpuOf, memberCosts } from '../support/members.js';
import { memory, pidOf } from '../support/processes.js';
import { createNamespaces, Services } from '../support/services.js';
import { settle } from '../support/trial.js';
import { withOurs } from '../support/whole-cluster.js';

const SAMPLES = 5;
const POOL = { domain: 'bench.example', cidrv4: '10.64.0.0/20', numProxies: 4 };
const MEMBER = {
  annotations: { 'tailnet-lb.dev/pool': 'bench' },
  spec: { ...LOAD_BALANCER, selector: { app: 'member' } },
};

async function fill(trial, count) {
  const batch = await addMembers(trial, count, MEMBER);
  const size = (await kube.list(ref('PoolAddress'))).length;
  say(`${count} members in ${figure(batch.seconds)} s, making ${size}: ${JSON.stringify(batch.cpu)}`);
  return { ...batch, size, peak: memory(pidOf('metacontroller')).peak };
}

/** How often the pool has been synced so far, and what that and all else has cost. */
async function workOf({ side }) {
  return { syncs: (await hookCalls())['sync ClusterConfig'] ?? 0, ...(await cpuOf(side)) };
}

/** From sending the Service until a client gets an answer at its address. */
async function addOne(trial) {
  const before = await workOf(trial);
  const { began, hostnames, seconds } = await trial.services.expose(1, MEMBER);
  const [ip] = trial.services.addressed.get(hostnames[0]).addresses;
  assert.equal((await fetched(trial.client, `http://${ip}/`, { timeoutMs: 500 })).name, 'member');
  const reached = now() - began;
  const work = growth(before, await workOf(trial));
  await settle(trial);
  return { published: seconds, reached, ...work };
}

async function grow(trial, sized) {
  const few = await fill(trial, sized(100));
  const small = await samples(SAMPLES, () => addOne(trial));
  await trial.services.remove(few);
  await eventually('the pool empties', async () => (await kube.list(ref('PoolAddress'))).length === SAMPLES, 180);
  await settle(trial);
  const half = await fill(trial, sized(500));
  const middle = await samples(SAMPLES, () => addOne(trial));
  await fill(trial, sized(380));
  const many = await fill(trial, sized(100));
  const large = await samples(SAMPLES, () => addOne(trial));
  const addresses = (await kube.list(ref('PoolAddress'))).flatMap(({ spec }) => spec.ips);
  assert.equal(new Set(addresses).size, addresses.length, 'two members share an address');
  return { few, half, many, small, middle, large };
}

function oneMoreRow({ size }, added, limit) {
  const reached = added.map((member) => member.reached);
  return {
    measure: `One more member at ${size}, until reachable`,
    result: `${spread(reached, 's')}; published after ${figure(median(added.map(({ published }) => published)))} s`,
    ...(limit && { target: `under ${limit} s`, met: median(reached) < limit }),
  };
}

const costTable = (fills) => ({
  title: 'For each member of the pool',
  head: ['', ...fills.map(({ count, size }) => `${count} at once, making ${size}`)],
  lines: [
    ...memberCosts(fills),
    ["Metacontroller's peak memory, MiB, in all", ...fills.map(({ peak }) => figure(peak))],
  ],
});

const ONE_MORE = {
  syncs: 'Syncs of the pool',
  metacontroller: 'CPU seconds of Metacontroller',
  hooks: 'CPU seconds of the hooks',
};

const oneMoreTable = (fills, added) => ({
  title: 'For one more member, until it is reachable',
  head: ['', ...fills.map(({ size }) => `At ${size}`)],
  lines: Object.entries(ONE_MORE).map(([field, label]) => [
    label,
    ...added.map((members) => figure(median(members.map((member) => member[field])))),
  ]),
});

export default async function pool({ sized, namespaces, earlier }) {
  const { few, half, many, small, middle, large } = await withOurs(async (trial) => {
    const names = await createNamespaces(namespaces);
    const config = await kube.create({ ...ref('ClusterConfig', 'bench'), spec: POOL });
    await Promise.all(names.map((namespace) => startApp(namespace, 'member')));
    await hasCondition(config, 'ClusterConfigReady', /./, { type: 'ClusterConfigReady' });
    return grow({ ...trial, services: new Services(names, trial.signal) }, sized);
  });
  const dedicated = earlier('burst').ownSeconds;
  const apart = many.cpu.metacontroller / few.cpu.metacontroller;
  const rows = [
    {
      measure: `Filling a ClusterConfig of ${POOL.numProxies} nodes with ${half.count}`,
      result: `${figure(half.seconds)} s${dedicated ? `, as many dedicated proxies ${figure(dedicated)} s` : ''}`,
      ...(dedicated && { target: 'no slower than the dedicated ones', met: half.seconds <= dedicated }),
    },
    {
      measure: `Metacontroller's CPU for a member, at ${few.size} and at ${many.size}`,
      result: `${figure(few.cpu.metacontroller)} s and ${figure(many.cpu.metacontroller)} s: ${figure(apart)} times apart`,
      target: 'at most 1.5 times apart',
      met: apart <= 1.5,
    },
    oneMoreRow(few, small),
    oneMoreRow(half, middle, 5),
    oneMoreRow(many, large, 2),
  ];
  return { rows, tables: [costTable([few, half, many]), oneMoreTable([few, half, many], [small, middle, large])] };
}
