// Plays every proxy pod, the same way for both sides: log in, store the state, become ready.
import assert from 'node:assert/strict';
import { kube, ref } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';
import { follow } from './control-plane.js';
import { now } from './figures.js';

const PATIENCE_SECONDS = 180;
const COUNTS = ['replicas', 'readyReplicas', 'availableReplicas', 'currentReplicas', 'updatedReplicas'];

/** Returns the pods that have become ready, by hostname: `{ deviceId, stateSecret, began, ended }`. */
export function simulatePods(tailnet, configSecretOf, signal) {
  const ready = new Map();
  const started = new Set();
  // Each step is retried by itself, so that an outage of the API server never makes a pod log in twice.
  const step = (what, action) => eventually(what, () => signal.aborted || action(), PATIENCE_SECONDS);

  async function boot(statefulSet) {
    const began = now();
    const { name, namespace, generation } = statefulSet.metadata;
    const stateSecret = ref('Secret', `${name}-0`, namespace);
    const { hostname, id, data } = await step(`${name} logs in`, async () => {
      const secret = await kube.get(ref('Secret', configSecretOf(name), namespace));
      const { AuthKey: authKey, Hostname: hostname } = JSON.parse(atob(secret.data['cap-95.hujson']));
      assert(authKey, 'its config has no key');
      return { hostname, ...(await tailnet.simulateLogin({ authKey, hostname })) };
    });
    await step(`${name} stores its state`, () => kube.patch(stateSecret, { data }));
    const status = { observedGeneration: generation, ...Object.fromEntries(COUNTS.map((count) => [count, 1])) };
    await step(`${name} is ready`, () => kube.patch(statefulSet, { status }, { subresource: 'status' }));
    ready.set(hostname, { deviceId: id, stateSecret, began, ended: now() });
  }

  follow('StatefulSet', signal, (statefulSet) => {
    if (statefulSet.spec.replicas === 0 || started.has(statefulSet.metadata.uid)) return;
    started.add(statefulSet.metadata.uid);
    boot(statefulSet).catch((error) => console.error(error.message));
  });
  return ready;
}
