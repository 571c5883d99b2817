// Which of a proxy's objects should exist now, and with how many pods.
import { Annotation } from '../model/keys.js';
import { configSecretName } from '../model/names.js';
import type { Child } from '../model/objects.js';
import { renderProxy } from '../proxy/children.js';
import { CONFIG_VOLUME } from '../proxy/containers.js';
import type { Workload } from '../proxy/workload.js';
import type { Context } from './context.js';
import type { Fleet } from './tend.js';

/** No proxy has more replicas, whatever volumes someone adds to its StatefulSet. */
const MAX_MOUNTS = 64;

export function fleetChildren(context: Context, fleet: Fleet, workload: Workload, guarded: boolean): Child[] {
  const { proxy, intent } = fleet.plan;
  const retiring = fleet.retirements.filter(({ done }) => !done).map(({ ordinal }) => proxy.replica(ordinal));
  const pods = intent === 'run' ? startable(context, fleet) : 0;
  const mounted = proxy.statefulSet?.spec?.template?.spec?.volumes?.filter(({ name }) =>
    name.startsWith(CONFIG_VOLUME),
  );
  const children = renderProxy({
    identity: proxy.identity,
    settings: context.settings,
    workload: {
      ...workload,
      podAnnotations: { ...workload.podAnnotations, [Annotation.lostDevices]: lostDevices(fleet) },
    },
    pods,
    mounts: Math.max(1, pods, Math.min(MAX_MOUNTS, mounted?.length ?? 0)),
    replicas: [
      ...fleet.replicas,
      ...retiring.map(({ ordinal, config }) => ({ ordinal, config, authKey: config?.authKey, serving: false })),
    ],
    guarded,
  });
  const leaving = new Set(
    retiring.flatMap(({ ordinal, pod }) => [pod, configSecretName(proxy.identity.name, ordinal)]),
  );
  const mayCreate = ({ kind, metadata }: Child): boolean =>
    intent === 'run' && (kind === 'StatefulSet' ? pods > 0 : !leaving.has(metadata.name));
  return children.filter((child) => mayCreate(child) || proxy.children.has(child));
}

/** A pod that boots before its key is there has to restart to use it, so new pods wait for a minted key. */
function startable({ credentials }: Context, { plan, replicas }: Fleet): number {
  const waiting = replicas.findIndex(
    ({ ordinal, config, authKey, state }) => ordinal >= plan.proxy.pods && !(config && (authKey ?? state.claimedId)),
  );
  return credentials.api && waiting >= 0 ? waiting : replicas.length;
}

/** Changes once for each newly lost device, which restarts the pods so that the one concerned asks for a key. */
function lostDevices({ plan, replicas }: Fleet): string | undefined {
  const handled = plan.proxy.podAnnotation(Annotation.lostDevices);
  const lost = replicas.flatMap(({ lostDevice }) => lostDevice ?? []);
  return lost.every((id) => handled?.split(',').includes(id)) ? handled : lost.join(',');
}
