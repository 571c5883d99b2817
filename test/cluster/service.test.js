// The main job, with the simplest credentials: a Service goes on the tailnet, and comes off it.
import assert from 'node:assert/strict';
import t from 'tap';
import { auditMark, writesSince } from './support/audit.js';
import { kube, kubectl, ref } from './support/cluster.js';
import { eventually } from './support/eventually.js';
import {
  conditionOf,
  eventsOf,
  exposed,
  exposureOf,
  fetched,
  forbiddenSince,
  hasCondition,
  LOAD_BALANCER,
  proxyOf,
  setUp,
  useCredentials,
  useStaticKey,
  writesOverResync,
} from './support/product.js';
import { APP_PORTS, createNamespace, gone, podReady, serviceFor, startApp } from './support/workloads.js';

const { tailnet, client, mark } = await setUp(t, { credentials: () => useCredentials('none') });
const namespace = await createNamespace('shop');
const web = ref('Service', 'web', namespace);
const selector = { app: 'web' };
const foreign = await kube.apply(
  serviceFor(namespace, 'foreign', { spec: { type: 'LoadBalancer', loadBalancerClass: 'example.com/other' } }),
);
const classless = await kube.apply(serviceFor(namespace, 'classless', { spec: { type: 'LoadBalancer' } }));
const childrenOf = async (proxy) =>
  (
    await kubectl([
      'get',
      'statefulsets,pods,secrets,serviceaccounts,roles,rolebindings',
      '-n',
      namespace,
      '-l',
      `tailnet-lb.dev/proxy=${proxy}`,
      '-o',
      'name',
    ])
  )
    .split('\n')
    .filter(Boolean);
let address, proxy;

t.test('with no credentials the children exist and the condition says what to create', async (t) => {
  await startApp(namespace, 'web', { spec: LOAD_BALANCER });
  await hasCondition(web, 'ProxyPending', /create Secret operator-oauth .* tailscale-token \(token\)/);
  proxy = await proxyOf(web);
  t.ok(await kube.get(ref('StatefulSet', proxy, namespace)));
});

t.test('given a key, a second device fetches a page through the EXTERNAL-IP', async (t) => {
  await useStaticKey(tailnet.staticKey);
  address = await exposed(web);
  const [device] = await tailnet.devices();
  t.same(address, { hostname: `${namespace}-web.${tailnet.domain}`, ip: device.addresses[0], ipMode: 'Proxy' });
  t.match(await kubectl(['get', 'service', 'web', '-n', namespace]), new RegExp(`LoadBalancer +\\S+ +${address.ip} `));
  t.match(
    await kubectl(['get', 'exposures', '-A']),
    new RegExp(`Service +web +${address.hostname} +${address.ip} +True`),
  );
  t.match(await fetched(client, `http://${address.ip}/hello`), { name: 'web', path: '/hello' });
  t.match(await fetched(client, `http://${address.hostname}/`), { name: 'web' });
  await t.rejects(
    client.fetch(`http://${address.ip}:9002/healthz`, { timeoutMs: 1000 }),
    'the health port is not on the tailnet',
  );
});

t.test('the key leaves the config Secret, its annotation included', async (t) => {
  const secret = await kube.get(ref('Secret', `${proxy}-0-config`, namespace));
  const applied = JSON.parse(secret.metadata.annotations['metacontroller.k8s.io/last-applied-configuration']);
  for (const { data } of [secret, applied]) t.notMatch(atob(data['cap-95.hujson']), tailnet.staticKey);
});

t.test('a killed pod comes back with the same IP', async (t) => {
  const { metadata } = await kube.get(ref('Pod', `${proxy}-0`, namespace));
  await kubectl(['delete', 'pod', metadata.name, '-n', namespace, '--grace-period=1']);
  t.not((await podReady(namespace, metadata.name)).metadata.uid, metadata.uid);
  t.same(await exposed(web), address);
  t.match(await fetched(client, `http://${address.ip}/`), { name: 'web' });
});

t.test('a pod that stops records its client, and the next one starts the handshake with it', async (t) => {
  const [pod, state] = ['Pod', 'Secret'].map((kind) => ref(kind, `${proxy}-0`, namespace));
  const watched = await tailnet.startClient({ hostname: 'watched', verbose: true });
  await fetched(watched, `http://${address.ip}/`);
  let handshakes = 0;
  watched.followLog((line) => (handshakes += Number(line.includes('Received handshake initiation'))));
  await kubectl(['delete', 'pod', pod.metadata.name, '-n', namespace]);
  t.match(atob((await kube.get(state)).data.active_peers), ` ${watched.ipv4} `);
  await podReady(namespace, pod.metadata.name);
  await eventually('the client, which sends nothing, gets a handshake', () => handshakes > 0);
  const mounted = await kubectl(['exec', pod.metadata.name, '-n', namespace, '--', 'cat', '/etc/tspeers/0']);
  t.match(mounted, watched.ipv4);
  await watched.stop();
  await exposed(web);
});

t.test('going from class to annotation and back keeps the device', async (t) => {
  const annotate = (value) => ({ annotations: { 'tailscale.com/expose': value } });
  await kube.patch(web, { metadata: annotate('true'), spec: { type: 'ClusterIP', loadBalancerClass: null } });
  await eventually(
    'the Exposure follows',
    async () => (await kube.get(exposureOf(web))).spec.source.claim === 'annotation',
  );
  t.match(conditionOf(await hasCondition(web, 'ProxyCreated')).message, address.ip);
  t.match(await fetched(client, `http://${address.ip}/`), { name: 'web' });

  await kube.patch(web, { metadata: annotate(null), spec: LOAD_BALANCER });
  t.same(await eventually('the address is back', () => exposed(web)), address);
  t.equal((await tailnet.devices()).length, 1);
});

t.test('an added port is forwarded with no restart, and an SCTP port is named', async (t) => {
  const before = await kube.get(ref('Pod', `${proxy}-0`, namespace));
  const port = (name, port, protocol) => ({ name, port, protocol, targetPort: APP_PORTS.http });
  await kube.patch(web, {
    spec: { ports: [port('http', 80, 'TCP'), port('admin', 53, 'TCP'), port('signal', 53, 'SCTP')] },
  });
  t.match(await fetched(client, `http://${address.ip}:53/`, {}, 20), { name: 'web' });
  await hasCondition(web, 'ProxyCreated', /Not forwarded.*53\/SCTP/);
  const after = await kube.get(before);
  t.same([after.metadata.uid, after.status.containerStatuses[0].restartCount], [before.metadata.uid, 0]);
});

t.test('a bad edit is explained and disturbs nothing', async (t) => {
  await kube.patch(web, { metadata: { annotations: { 'tailscale.com/hostname': 'no_good' } } });
  const { status } = await hasCondition(web, 'ProxyInvalid', /tailscale.com\/hostname is "no_good"/);
  t.same(status.loadBalancer.ingress, [address]);
  t.match(await fetched(client, `http://${address.ip}/`), { name: 'web' });
  await kube.patch(web, { metadata: { annotations: { 'tailscale.com/hostname': null } } });
  await exposed(web);
});

const twin = serviceFor(namespace, 'twin', {
  annotations: { 'tailscale.com/expose': 'true', 'tailscale.com/hostname': `${namespace}-web` },
  spec: { selector, ipFamilies: ['IPv6'] },
});

t.test('an IPv6 Service is served, under the name that the tailnet granted', async (t) => {
  await kube.apply(twin);
  const { message } = conditionOf(await hasCondition(twin, 'ProxyCreated'));
  t.match(message, new RegExp(`granted the name ${namespace}-web-[0-9a-f]{6} instead of ${namespace}-web`));
  const [, ip] = /\((fd7a:[0-9a-f:]+)\)/.exec(message);
  t.match(await fetched(client, `http://[${ip}]/`), { name: 'web' });
});

t.test('settled Services cost no write', async (t) => {
  t.same(await writesOverResync(), []);
});

t.test('opting out removes the proxy and our status', async (t) => {
  const name = await proxyOf(twin);
  await kube.patch(twin, { metadata: { annotations: { 'tailscale.com/expose': 'false' } } });
  await gone(exposureOf(twin));
  t.same(await childrenOf(name), []);
  t.same((await kube.get(twin)).status, { loadBalancer: {} });
  const reasons = await eventually('the Events are there', async () => {
    const found = (await eventsOf(twin)).map(({ reason }) => reason).sort();
    assert(found.includes('Removed'), found.join());
    return found;
  });
  const wanted = ['DeviceLeftBehind', 'Exposed', 'NotServedAsWritten', 'Removed'];
  t.same([...new Set(reasons)], wanted, 'its name was taken, and a static key cannot delete the device');
});

t.test('deleting the Service leaves nothing', async (t) => {
  t.same((await kube.get(web)).metadata.finalizers ?? [], [], "the user's object has no finalizer of ours");
  const start = auditMark();
  await kube.delete(web);
  await gone(exposureOf(web), 90);
  t.same(await childrenOf(proxy), []);
  const deletions = (
    await writesSince(start, { user: /./, namespace, verb: 'delete', resource: ['pods', 'secrets'] })
  ).map(({ resource }) => resource);
  t.same([...new Set(deletions)], ['pods', 'secrets'], 'the pod goes before its Secrets');
});

t.test("other controllers' LoadBalancers were never written, and no role was too narrow", async (t) => {
  for (const service of [foreign, classless]) {
    t.equal((await kube.get(service)).metadata.resourceVersion, service.metadata.resourceVersion);
  }
  t.same(await forbiddenSince(mark), []);
  await kube.delete(ref('Namespace', namespace));
});
