// Members join and leave one ClusterConfig. No address may be given twice, or move.
import { SECOND } from '../clock.js';
import { conditionOf, publishedIps } from '../cluster/cluster.js';
import { decoded } from '../cluster/secret-data.js';
import { requireNoLeakedDevice } from './leftovers.js';
import {
  APPS,
  containersOf,
  deleteDeviceInConsole,
  findPoolProblem,
  findRemains,
  killPod,
  requireOthersUntouched,
  takeSteps,
  writtenDuring,
} from './pool-members.js';

/** Two slices of eight addresses: so few that members often want the same one. */
const SPEC = { domain: 'pool.test', cidrv4: '10.9.0.0/28', numProxies: 2 };
const [SLICE_SIZE, CAPACITY] = [8, 5];
const POOL = { kind: 'ClusterConfig', metadata: { name: 'pool' }, spec: SPEC };

const offsetOf = (ip) => Number(ip.split('.').pop()) % SLICE_SIZE;

class Members {
  /** By name: the Service, and the offset that it was first told. */
  all = new Map();
  #allocations = new Set();
  /** Never leaves, since an empty pool may be renumbered. */
  founder;

  constructor(world, cluster) {
    Object.assign(this, { world, cluster, api: cluster.api });
    cluster.api.watch(['Service', 'Secret'], () => this.#checkAddresses());
    cluster.api.watch(['PoolAddress'], (_, address) =>
      this.#allocations.add(`${address?.spec.member.name} ${address?.spec.slot?.offset}`),
    );
    cluster.api.watch(['Secret'], (_, secret) => this.#checkRules(secret));
  }

  join() {
    const name = `app${this.world.serial()}`;
    const service = this.cluster.createService({
      name,
      namespace: APPS,
      annotations: { 'tailnet-lb.dev/pool': POOL.metadata.name },
    });
    this.all.set(name, { service });
    return name;
  }

  leave(name = this.world.random.pick([...this.all.keys()].filter((other) => other !== this.founder))) {
    if (!name) return;
    this.world.note(`${name} leaves`);
    this.api.delete(this.all.get(name).service);
    this.all.delete(name);
  }

  /** The API server decides who gets an address, so no rule may come before its PoolAddress. */
  #checkRules(secret) {
    if (!secret?.metadata.name.endsWith('-config')) return;
    for (const [ip, rule] of Object.entries(JSON.parse(decoded(secret)['ingress-config.json']))) {
      const name = this.#targetOf(rule);
      this.world.require(
        !name || this.#allocations.has(`service-${name} ${offsetOf(ip)}`),
        `${ip} was programmed for ${name} before it was allocated`,
      );
    }
  }

  #targetOf({ IPv4Mapping }) {
    return [...this.all].find(([, { service }]) => service.spec.clusterIP === IPv4Mapping.ClusterIP)?.[0];
  }

  #checkAddresses() {
    const holders = new Map();
    for (const [name, member] of this.all) {
      for (const ip of publishedIps(this.api.get(member.service))) {
        member.offset ??= offsetOf(ip);
        this.world.require(member.offset === offsetOf(ip), `${name} moved from offset ${member.offset} to ${ip}`);
      }
      if (member.offset === undefined) continue;
      this.world.require(
        !holders.has(member.offset),
        `${name} and ${holders.get(member.offset)} both have offset ${member.offset}`,
      );
      holders.set(member.offset, name);
    }
    // A rule for a member that has left may linger. One for another present member may not.
    for (const [ip, rule] of containersOf(this.cluster).flatMap(({ mappings }) => Object.entries(mappings))) {
      const target = this.#targetOf(rule);
      const holder = holders.get(offsetOf(ip));
      this.world.require(!target || !holder || target === holder, `${ip} of ${holder} leads to ${target}`);
    }
  }

  findProblem = () => {
    const problem = findPoolProblem(this.cluster, POOL, SPEC.numProxies);
    if (problem) return problem;
    const containers = containersOf(this.cluster);
    const zone = this.api.list('ConfigMap').find(({ data }) => data?.zone)?.data.zone ?? '';
    let seated = 0;
    for (const [name, { service }] of this.all) {
      const ips = publishedIps(this.api.get(service));
      const { reason, message } = conditionOf(this.api.get(service));
      if (reason === 'ProxyFailed' && message.includes('is full') && ips.length === 0) continue;
      if (reason !== 'ProxyCreated' || ips.length !== containers.length) return `${name} has ${ips}: ${message}`;
      const leadsToIt = (ip) =>
        containers.some(({ mappings }) => mappings[ip]?.IPv4Mapping.ClusterIP === service.spec.clusterIP);
      if (!ips.every(leadsToIt)) return `${name} is not forwarded`;
      if (!zone.includes(`${name}-${APPS} A ${ips[0]}\n`)) return `${name} is not in DNS`;
      seated++;
    }
    if (seated !== Math.min(CAPACITY, this.all.size))
      return `only ${seated} of ${this.all.size} members have an address`;
    if (containers.some(({ mappings }) => Object.keys(mappings).length !== seated)) return 'a rule has no member';
    return containers.every(({ device }) => device.routes.length === 1) ? undefined : 'a route is not approved';
  };
}

const CHURN = {
  join: (members) => members.join(),
  'three joins at once': (members) => members.all.size < CAPACITY && [1, 2, 3].map(() => members.join()),
  leave: (members) => members.leave(),
  'leave and join at once'(members) {
    members.leave();
    members.join();
  },
  'pod kill': ({ world, cluster }) => killPod(world, cluster),
  'console deletion': ({ world, cluster }) => deleteDeviceInConsole(world, cluster),
  async 'renumbering edit'({ world, api }) {
    api.edit(POOL, ({ spec }) => (spec.cidrv4 = '10.8.0.0/28'));
    await world.pause(SECOND, 20 * SECOND);
    api.edit(POOL, ({ spec }) => (spec.cidrv4 = SPEC.cidrv4));
  },
};
export const STEPS = [...Object.keys(CHURN), 'undisturbing join', 'refusal by a full pool'];

export async function clusterConfigMembers(world) {
  const cluster = world.addCluster();
  const members = new Members(world, cluster);
  cluster.createNamespace(APPS);
  cluster.api.create(POOL);
  members.founder = members.join();
  await world.until(members.findProblem);

  await world.storm([() => takeSteps(world, CHURN, 12, members)]);
  await world.settle(members.findProblem);

  while (members.all.size >= CAPACITY) members.leave();
  while (members.all.size < CAPACITY - 1) members.join();
  await world.settle(members.findProblem);
  for (const [step, reason] of [
    ['undisturbing join', 'ProxyCreated'],
    ['refusal by a full pool', 'ProxyFailed'],
  ]) {
    let name;
    world.count(step, '');
    const written = await writtenDuring(world, cluster, () => (name = members.join()), members.findProblem);
    requireOthersUntouched(world, written, name);
    const told = conditionOf(cluster.api.find('Service', APPS, name));
    world.require(told.reason === reason, `${name} was told ${told.reason}: ${told.message}`);
  }
  await world.requireRest();
  const lost = world.tailnet.registered.find(({ abandoned, container }) => !abandoned && !container);
  world.require(!lost, `the identity of device ${lost?.id} was lost`);

  await world.storm([async () => cluster.api.delete(POOL)]);
  await world.until(() =>
    [...members.all]
      .find(([, { service }]) => publishedIps(cluster.api.get(service)).length)?.[0]
      .concat(' keeps its address'),
  );
  for (const name of members.all.keys()) members.leave(name);
  await world.settle(() => findRemains(cluster));
  requireNoLeakedDevice(world);
}
