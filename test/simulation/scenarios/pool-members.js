// What the scenarios of both kinds of pool share.
import { SECOND } from '../clock.js';
import { conditionOf, OPERATOR_NAMESPACE } from '../cluster/cluster.js';

export const APPS = 'apps';

export const containersOf = (cluster) => cluster.podsIn(OPERATOR_NAMESPACE).flatMap(({ container }) => container ?? []);

/** What keeps a pool from having that many ready replicas, if anything. */
export function findPoolProblem(cluster, pool, replicas) {
  const { status, message } = conditionOf(cluster.api.get(pool));
  if (status !== 'True') return `${cluster.name} ${pool.kind}: ${message}`;
  const live = containersOf(cluster).filter(({ device }) => device && !device.abandoned);
  const pods = cluster.podsIn(OPERATOR_NAMESPACE).length;
  return live.length === replicas && pods === replicas
    ? undefined
    : `${cluster.name} has ${live.length} live replicas of ${pods}`;
}

export function killPod(world, cluster) {
  const pod = world.random.pick(cluster.podsIn(OPERATOR_NAMESPACE));
  if (pod) cluster.api.delete(pod.object);
}

export function deleteDeviceInConsole(world, cluster) {
  const device = world.random.pick(containersOf(cluster))?.device;
  if (device) world.tailnet.remove(Object.assign(device, { abandoned: true }));
}

export async function takeSteps(world, steps, count, ...subjects) {
  for (let taken = 0; taken < count; taken++) {
    await world.pause(0, world.random.pick([SECOND, 20 * SECOND]));
    const [name, step] = world.random.pick(Object.entries(steps));
    world.count(name, '');
    await step(...subjects);
  }
}

/** Resolves to the names of the objects that were written while the action took effect, its pods among them. */
export async function writtenDuring(world, { api, metacontroller }, action, findProblem) {
  const written = new Set();
  const record = (object) => written.add(object);
  metacontroller.onWrite.add(record);
  const pods = () => String(api.list('Pod').map(({ metadata }) => metadata.uid));
  const before = pods();
  action();
  await world.settle(findProblem);
  metacontroller.onWrite.delete(record);
  world.require(pods() === before, 'a new member restarted a pod');
  world.require(![...written].some(({ kind }) => kind === 'StatefulSet'), 'a new member changed the StatefulSet');
  return [...written];
}

/** Requires that nothing but the pool and the newcomer's own objects were written. */
export function requireOthersUntouched(world, written, newcomer) {
  const own = ({ metadata, spec }) => (spec?.member ?? metadata).name.replace(/^service-/, '') === newcomer;
  const touched = written.find(
    (object) => ['Service', 'Ingress', 'Exposure', 'PoolAddress'].includes(object.kind) && !own(object),
  );
  world.require(!touched, `the arrival of ${newcomer} cost a write to ${touched?.kind} ${touched?.metadata.name}`);
  world.require(written.some(own), `nothing was written for ${newcomer}`);
}

/** Requires that a deleted pool and its members leave no object behind. */
export function findRemains({ api, name }) {
  const left = api.everything().find(({ metadata }) => metadata.ownerReferences || metadata.deletionTimestamp);
  return left && `${name} ${left.kind} ${left.metadata.name} is left`;
}
