import { ABANDONED_DEVICES } from '#hooks/model/keys.js';
import { OPERATOR_NAMESPACE } from '../cluster/cluster.js';

const isListedForSweep = ({ api }, id) =>
  Object.values(api.find('ConfigMap', OPERATOR_NAMESPACE, ABANDONED_DEVICES).data ?? {}).some(
    (entry) => JSON.parse(entry).id === id,
  );

/** Requires that the only devices besides those in use are ones that an Event names, or that nobody could know of. */
export function requireNoLeakedDevice(world) {
  for (const device of [world.tailnet, ...world.otherTailnets.values()].flatMap(({ devices }) => [
    ...devices.values(),
  ])) {
    const { id, pod, container, recorded, sabotaged, leak } = device;
    if (!pod || container || leak) continue;
    const reported = world.clusters.some((cluster) => cluster.hasReported('DeviceLeftBehind', id));
    // A tenant who erases each identity at once can outrun the record. The limit on keys bounds how often.
    world.require(reported || !recorded || sabotaged, `recorded device ${id} is leaked`, pod.namespace);
    const listed = world.clusters.some((cluster) => isListedForSweep(cluster, id));
    world.require(listed || !reported || !recorded, `device ${id} is left behind, but not listed`, pod.namespace);
    device.leak = reported ? 'device left behind with an Event' : 'device lost before it was recorded';
    world.count(device.leak, `${id} of ${pod.namespace}`);
  }
}

/** The admin deletes each device that is listed as left behind, since it still holds its name. */
export function sweepWhenAsked({ clock, tailnet }, cluster) {
  const sweep = () => {
    for (const device of tailnet.devices.values())
      if (isListedForSweep(cluster, device.id)) tailnet.remove(Object.assign(device, { abandoned: true }));
  };
  cluster.api.watch(['ConfigMap'], (_, after) => after?.metadata.name === ABANDONED_DEVICES && clock.after(1, sweep));
}
