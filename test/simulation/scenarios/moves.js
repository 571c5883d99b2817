// Services that move between proxies of their own and pools, and moves that cannot succeed.
import { MINUTE, SECOND } from '../clock.js';
import { conditionOf, OPERATOR_NAMESPACE, publishedIps } from '../cluster/cluster.js';
import { requireNoLeakedDevice, sweepWhenAsked } from './leftovers.js';
import { containersOf } from './pool-members.js';

const [GROUP, POOL] = ['tailscale.com/proxy-group', 'tailnet-lb.dev/pool'];
const HOMES = { own: {}, edge: { [GROUP]: 'edge' }, core: { [GROUP]: 'core' }, lan: { [POOL]: 'lan' } };
const isGroup = (home) => GROUP in HOMES[home];
const group = (name, replicas) => ({ kind: 'ProxyGroup', metadata: { name }, spec: { type: 'ingress', replicas } });

/** One Service, in a namespace that has its hostname. */
class Mover {
  home = 'own';
  /** Whether a moment with no forwarder is a failure. */
  watched = false;

  constructor(world, cluster, name) {
    Object.assign(this, { world, cluster, name, api: cluster.api, tailnet: world.tailnet });
    cluster.createNamespace(name);
    const annotations = { 'tailscale.com/hostname': name };
    this.service = cluster.createService({ name: 'web', namespace: name, annotations });
  }

  get device() {
    return this.tailnet.devices.get(this.cluster.podsIn(this.name)[0]?.container?.device?.id);
  }

  /** The addresses at which a pool forwards to it. */
  get pooledAddresses() {
    const isOffered = ({ advertised }, key) =>
      !key.startsWith('svc:') || (advertised.includes(key) && this.tailnet.services.has(key));
    return containersOf(this.cluster).flatMap((container) =>
      Object.entries(container.mappings)
        .filter(
          ([key, rule]) => rule.IPv4Mapping.ClusterIP === this.service.spec.clusterIP && isOffered(container, key),
        )
        .map(([, rule]) => rule.IPv4Mapping.TailscaleServiceIP),
    );
  }

  ask(annotations) {
    this.cluster.annotate(this.service, { [GROUP]: undefined, [POOL]: undefined, ...annotations });
  }

  async watch() {
    for (; this.api.get(this.service); await this.world.pause(500)) {
      const isServed = this.device || this.pooledAddresses.length > 0;
      this.world.require(
        !this.watched || isServed,
        `nothing serves ${this.name} on its way to ${this.home}`,
        this.name,
      );
    }
  }

  findProblem = () => {
    const service = this.api.get(this.service);
    const { reason, message } = conditionOf(service);
    if (reason !== 'ProxyCreated') return `${this.name} is told: ${message}`;
    const held = this.api.list('PoolAddress').filter(({ spec }) => spec.member.namespace === this.name);
    const holders = String(held.map(({ spec }) => spec.pool.name));
    if (holders !== (this.home === 'own' ? '' : this.home)) return `${this.name} is held by ${holders}`;
    const pods = this.cluster.podsIn(this.name).length;
    if (pods !== Number(this.home === 'own')) return `${this.name} has ${pods} pods`;
    if (this.home === 'own' && this.device?.name !== this.name) return `${this.name} is named ${this.device?.name}`;
    const addresses = this.home === 'own' ? [this.device.addresses[0]] : this.pooledAddresses;
    const published = publishedIps(service);
    return published.length > 0 && published.every((ip) => addresses.includes(ip))
      ? undefined
      : `${this.name} shows ${published}`;
  };

  async move(home) {
    this.world.count(`${this.home === 'core' ? 'edge' : this.home} to ${home === 'core' ? 'edge' : home}`, this.name);
    // Only one group at a time can host a name, so this move alone has a gap.
    this.watched = !(isGroup(this.home) && isGroup(home));
    this.home = home;
    this.ask(HOMES[home]);
    await this.world.until(this.findProblem, this.name);
    this.watched = true;
  }

  /** The move must cost nothing, and the condition must say why it does not happen. */
  async failToMove(annotations, why, beforeReturn) {
    const before = String(publishedIps(this.api.get(this.service)));
    this.ask(annotations);
    const message = () => conditionOf(this.api.get(this.service)).message;
    await this.world.until(() => !why.test(message()) && `${this.name} is told: ${message()}`, this.name);
    await this.world.pause(5 * MINUTE);
    const after = String(publishedIps(this.api.get(this.service)));
    this.world.require(after === before, `${this.name} went from ${before} to ${after}`, this.name);
    const keepsName = this.home !== 'own' || this.device.name === this.name;
    this.world.require(keepsName, `${this.name} is left with the name ${this.device?.name}`, this.name);
    this.ask({ 'tailscale.com/hostname': this.name, ...HOMES[this.home] });
    await beforeReturn?.();
    await this.world.until(this.findProblem, this.name);
  }
}

const FAILURES = {
  'move to a missing group': (mover) => mover.failToMove({ [GROUP]: 'mistyped' }, /ProxyGroup mistyped/),
  'move to a missing pool': (mover) => mover.failToMove({ [POOL]: 'mistyped' }, /ClusterConfig mistyped/),
  'move to a group with no replica': (mover) => mover.failToMove({ [GROUP]: 'idle' }, /ProxyGroup idle/),
};
/** These need a proxy of its own to start from. */
const REFUSALS = {
  async 'move without the scope'(mover, { client }) {
    client.scopes = client.scopes.filter((scope) => scope !== 'services');
    // Without the scope, the group cannot tell that it has made nothing, and holds the name.
    await mover.failToMove(HOMES.edge, /scope services/, async () => {
      await mover.world.pause(MINUTE);
      client.scopes.push('services');
    });
  },
  async 'move with no room for a Tailscale Service'(mover, tailnet) {
    tailnet.maxServices = 0;
    await mover.failToMove(HOMES.edge, /too many services/);
    tailnet.maxServices = Infinity;
  },
  async 'move to the name of a foreign Service'(mover, { services }) {
    services.set(`svc:${mover.name}`, { name: `svc:${mover.name}`, addrs: ['100.100.255.1'] });
    await mover.failToMove(HOMES.edge, /did not make/);
    services.delete(`svc:${mover.name}`);
  },
  async 'move to the name of another machine'(mover, { stranger }) {
    const { id } = mover.device;
    mover.ask({ ...HOMES.edge, 'tailscale.com/hostname': stranger.name });
    await mover.world.pause(10 * MINUTE);
    const { message } = conditionOf(mover.api.get(mover.service));
    mover.world.require(/taken by a machine/.test(message) && mover.device.id === id, `it is told: ${message}`);
    mover.ask({ 'tailscale.com/hostname': mover.name });
    await mover.world.until(mover.findProblem, mover.name);
  },
};
const KINDS_OF_MOVE = ['own to edge', 'own to lan', 'edge to own', 'edge to lan', 'edge to edge', 'lan to own'];
export const STEPS = [
  ...KINDS_OF_MOVE,
  'lan to edge',
  'change of mind',
  'contested move',
  'contested healing',
  'name given up',
  ...Object.keys({ ...FAILURES, ...REFUSALS }),
];

async function wander(mover) {
  const { world } = mover;
  const elsewhere = () => world.random.pick(Object.keys(HOMES).filter((home) => home !== mover.home));
  for (let step = 0; step < 4; step++) {
    await mover.move(elsewhere());
    if (world.random.chance(0.6)) continue;
    const [name, fail] = world.random.pick(Object.entries(FAILURES));
    world.count(name, mover.name);
    await fail(mover);
  }
  // The successor may have served, and the predecessor been let go, before the change of mind is known.
  world.count('change of mind', mover.name);
  mover.watched = false;
  mover.ask(HOMES[elsewhere()]);
  await world.pause(SECOND, 30 * SECOND);
  mover.ask(HOMES[mover.home]);
  await world.pause(MINUTE);
  await world.until(mover.findProblem, mover.name);
}

/** A member of a group and a proxy of its own ask for the name of a Service that moves and heals. */
async function contest(owner) {
  const { world, cluster, api, tailnet, name } = owner;
  const rivals = ['edge', 'own'].map((home) => {
    const namespace = cluster.createNamespace(`rival-${home}`).metadata.name;
    return cluster.createService({
      name: 'web',
      namespace,
      annotations: { 'tailscale.com/hostname': name, ...HOMES[home] },
    });
  });
  const winner = () =>
    rivals.find(
      ({ metadata: { namespace } }) =>
        tailnet.deviceNamed(name)?.pod.namespace === namespace ||
        api.find('PoolAddress', undefined, `svc.${name}`)?.spec.member.namespace === namespace,
    );
  let isAsking = true;
  api.watch(['PoolAddress', 'Secret'], () =>
    world.require(!isAsking || !winner(), `${winner()?.metadata.namespace} took the name of ${name}`, name),
  );
  const messages = () => rivals.map((rival) => conditionOf(api.get(rival)).message).join(' ');
  await world.until(() => !/taken by another Service.*instead of/.test(messages()) && `rivals are told: ${messages()}`);

  for (const home of ['edge', 'core', 'own']) {
    world.count('contested move', name);
    await owner.move(home);
  }
  world.count('contested healing', name);
  // The rival with a device heals first, and so logs in while the name is free.
  const [{ container }] = cluster.podsIn('rival-own');
  const lost = owner.device;
  tailnet.removeUnnoticed(lost);
  if (container?.device) tailnet.remove(container.device);
  await world.pause(MINUTE);
  await world.until(() => ((owner.device ?? lost) === lost ? `${name} has not healed` : owner.findProblem()), name);

  world.count('name given up', name);
  isAsking = false;
  api.delete(owner.service);
  await world.until(() => !winner() && `nobody has the name ${name}`, name);
  for (const rival of rivals) api.delete(rival);
  await world.until(() => api.list('Exposure').some(({ spec }) => spec.options.hostname === name) && `${name} is left`);
  await world.until(() => api.find('PoolAddress', undefined, `svc.${name}`) && `svc.${name} is left`);
}

export async function moves(world) {
  const cluster = world.addCluster();
  const { api } = cluster;
  sweepWhenAsked(world, cluster);
  const lan = { kind: 'ClusterConfig', metadata: { name: 'lan' }, spec: { domain: 'lan.test', numProxies: 1 } };
  for (const pool of [group('edge', 1), group('core', 1), group('idle', 0), lan]) api.create(pool);
  const movers = ['team1', 'team2'].map((name) => new Mover(world, cluster, name));
  const findProblem = () =>
    (cluster.podsIn(OPERATOR_NAMESPACE).filter(({ container }) => container?.device).length < 3 && 'a pool is down') ||
    movers.map((mover) => mover.findProblem()).find(Boolean);
  const owner = new Mover(world, cluster, 'contested');
  await world.settle(() => findProblem() || owner.findProblem());
  for (const mover of movers) Object.assign(mover, { watched: true }).watch().catch(world.clock.abort);

  const [name, refuse] = Object.entries(REFUSALS)[world.seed % Object.keys(REFUSALS).length];
  world.count(name, '');
  await refuse(movers[0], world.tailnet);
  await world.storm(movers.map((mover) => () => wander(mover)));
  await world.storm([() => contest(owner)]);
  // In a ClusterConfig the annotation has no effect, and the reminder of that is a write.
  for (const { home, service } of movers)
    if (home === 'lan') cluster.annotate(service, { 'tailscale.com/hostname': undefined });
  await world.settle(findProblem);
  await world.requireRest();
  requireNoLeakedDevice(world);
  const grouped = movers.filter(({ home }) => isGroup(home)).length;
  world.require(world.tailnet.services.size === grouped, `there are ${world.tailnet.services.size} Tailscale Services`);
}
