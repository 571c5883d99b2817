/** Requires that the only devices besides those in use are ones that an Event names, or that nobody could know of. */
export function requireNoLeakedDevice(world) {
  for (const device of world.tailnet.devices.values()) {
    const { id, pod, container, recorded, sabotaged, leak } = device;
    if (!pod || container || leak) continue;
    const reported = world.clusters.some((cluster) => cluster.hasReported('DeviceLeftBehind', id));
    // A tenant who erases each identity at once can outrun the record. The limit on keys bounds how often.
    world.require(reported || !recorded || sabotaged, `recorded device ${id} is leaked`, pod.namespace);
    device.leak = reported ? 'device left behind with an Event' : 'device lost before it was recorded';
    world.count(device.leak, `${id} of ${pod.namespace}`);
  }
}
