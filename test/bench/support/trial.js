// One side on an empty control plane and an empty tailnet, with simulated pods.
import assert from 'node:assert/strict';
import { isIPv4 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { auditMark, requestsSince, writesSince } from '../../cluster/support/audit.js';
import { kube, ref } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';
import { conditionOf } from '../../cluster/support/product.js';
import { startTailnet } from '../../cluster/support/tailnet.js';
import { emptyCluster } from './control-plane.js';
import { figure, growth, say } from './figures.js';
import { simulatePods } from './pods.js';
import { cpuSeconds, kill, memory, pidOf } from './processes.js';
import { addressesOf, createNamespaces, hostnameOf, Services } from './services.js';

const QUIET_MS = 1500;
export const KUBERNETES = ['kube-apiserver', 'etcd', 'kube-controller-manager'];

/** Gives `use` a trial whose side has already served one Service, so that no figure includes its start. */
export async function withTrial(side, { namespaces, latencyMs = 0 }, use) {
  await emptyCluster();
  const tailnet = await startTailnet();
  const ending = new AbortController();
  try {
    const environment = await side.start(tailnet);
    const pods = simulatePods(tailnet, side.configSecretOf, ending.signal);
    const services = new Services(await createNamespaces(namespaces), ending.signal);
    const trial = { side, environment, tailnet, pods, services };
    await services.expose(1);
    await settle(trial);
    await tailnet.configure({ latencyMs });
    return await use(trial);
  } finally {
    ending.abort();
    await Promise.all([tailnet.stop(), ...side.daemons.map(kill)]);
  }
}

/** Waits until the side has stopped writing. */
export const settle = ({ side }) =>
  eventually(
    `${side.name} stops writing`,
    async () => {
      const mark = auditMark();
      await sleep(QUIET_MS);
      return (await writesSince(mark, { user: side.users })).length === 0;
    },
    180,
  );

/** Fails unless each exposed Service is ready at the address of its own device, and no other device has its tag. */
export async function checkAddresses({ tailnet, services, pods }) {
  const devices = (await tailnet.devices()).filter(({ tags }) => tags.includes('tag:k8s'));
  const exposed = (await kube.list(ref('Service'))).filter(({ spec }) => spec.type === 'LoadBalancer');
  assert.equal(devices.length, exposed.length, `${devices.length} devices serve ${exposed.length} Services`);
  for (const service of exposed) {
    const hostname = hostnameOf(service);
    const device = devices.find(({ nodeId }) => nodeId === pods.get(hostname)?.deviceId);
    assert(device, `the device of ${hostname} is lost`);
    const names = service.status.loadBalancer.ingress.flatMap((entry) => entry.hostname ?? []);
    const addresses = device.addresses.filter((address) => isIPv4(address));
    assert.deepEqual(
      [names, addressesOf(service), services.addressed.get(hostname).addresses, conditionOf(service).status],
      [[`${hostname}.${tailnet.domain}`], addresses, addresses, 'True'],
    );
  }
}

/** Exposes many Services at once. `seconds` ends with the last address; the costs run on until the last write. */
export async function burst(trial, count) {
  const { side, tailnet, services } = trial;
  const daemons = [...side.daemons, ...KUBERNETES];
  const cpuSoFar = () => Object.fromEntries(daemons.map((daemon) => [daemon, cpuSeconds(pidOf(daemon))]));
  const cpuBefore = cpuSoFar();
  const keysBefore = (await tailnet.keys()).length;
  await tailnet.resetCalls();
  const mark = auditMark();
  const { seconds } = await services.expose(count);
  say(`${side.name}: ${count} Services in ${figure(seconds)} s`);
  await settle(trial);
  const cpu = growth(cpuBefore, cpuSoFar());
  const peaks = side.daemons.map((daemon) => [daemon, memory(pidOf(daemon)).peak]);
  await checkAddresses(trial);
  return {
    side,
    count,
    seconds,
    cpu,
    peaks: Object.fromEntries(peaks),
    requests: await requestsSince(mark, { user: side.users, verb: /^(?!watch)/ }),
    writes: await writesSince(mark, { user: side.users }),
    tailscaleCalls: (await tailnet.calls()).length,
    keys: (await tailnet.keys()).length - keysBefore,
  };
}
