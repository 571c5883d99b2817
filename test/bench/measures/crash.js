// Kills each part in turn during a burst, and checks what the burst leaves behind.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { kube, ref, startApiServer, startDaemon } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';
import { figure, say } from '../support/figures.js';
import { ours } from '../support/ours.js';
import { kill } from '../support/processes.js';
import { checkAddresses, settle, withTrial } from '../support/trial.js';

const DOWN_MS = 2000;
/** Keeps calls to the tailnet under way when a process dies. */
const LATENCY_MS = 150;
/** Each dies once the tailnet has been asked for keys for this share of the Services. */
const VICTIMS = { hooks: 0.15, metacontroller: 0.45, 'kube-apiserver': 0.75 };

/** Fails unless each device is both in its state Secret and in the record that its deletion relies on. */
async function checkRecords({ pods }) {
  const exposures = await kube.list(ref('Exposure'));
  assert.equal(exposures.length, pods.size);
  for (const { spec, status } of exposures) {
    const { deviceId, stateSecret } = pods.get(spec.options.hostname);
    const stored = atob((await kube.get(stateSecret)).data.device_id);
    assert.deepEqual([stored, status.devices.map(({ id }) => id)], [deviceId, [deviceId]]);
  }
}

export default ({ sized, namespaces }) =>
  withTrial(ours, { namespaces, latencyMs: LATENCY_MS }, async (trial) => {
    const { services, tailnet } = trial;
    const count = sized(200);
    const creating = services.create(count);
    const inFlight = [];
    for (const [daemon, share] of Object.entries(VICTIMS)) {
      const due = async () => (await tailnet.keys()).length > share * count;
      await eventually(`it is time to kill ${daemon}`, due, 180);
      await kill(daemon);
      const waiting = services.waiting(await creating).length;
      say(`killed ${daemon} with ${waiting} Services in flight`);
      assert(waiting > 0, `the burst ended before ${daemon} was killed; use a larger scale`);
      inFlight.push(waiting);
      await sleep(DOWN_MS);
      await (daemon === 'kube-apiserver' ? startApiServer() : startDaemon(daemon));
    }
    const seconds = await services.timeToAddress(await creating);
    await settle(trial);
    await checkAddresses(trial);
    await checkRecords(trial);
    const spare = (await tailnet.keys()).filter(({ invalid }) => !invalid).length;
    const row = {
      measure: `${count} new Services; the hooks, Metacontroller and the API server killed with ${inFlight.join(', ')} in flight`,
      result: `settled in ${figure(seconds)} s with one device each; ${spare} unused keys left to expire`,
      target: 'no device lost or doubled',
      // The checks above have thrown otherwise.
      met: true,
    };
    return { rows: [row] };
  });
