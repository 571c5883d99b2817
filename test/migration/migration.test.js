// The real official operator serves one object of each kind. tailnet-lb runs beside it, takes over, gives back, and takes
// over for good, on three nodes that enforce NetworkPolicies and pull from a private registry.
// The tests run in order, each from where the last left the cluster.
import { Resolver } from 'node:dns/promises';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import t from 'tap';
import { parse } from 'yaml';
import { proxyName } from '#hooks/model/names.js';
import { auditMark, writesSince } from '../cluster/support/audit.js';
import { inClusterDirectory, inRepository, kube, kubectl, ref, run } from '../cluster/support/cluster.js';
import { diagnoseFailures } from '../cluster/support/diagnostics.js';
import { eventually } from '../cluster/support/eventually.js';
import { ingressFor } from '../cluster/support/ingresses.js';
import { METACONTROLLER_USER, startMetacontroller } from '../cluster/support/metacontroller.js';
import { addressOf, publish, startWorkers } from '../cluster/support/nodes.js';
import { applyManifests, conditionOf, fetched, hasCondition, OPERATOR_NAMESPACE } from '../cluster/support/product.js';
import { startRegistry } from '../cluster/support/registry.js';
import { APP, becomes } from '../cluster/support/scenarios.js';
import { startTailnet } from '../cluster/support/tailnet.js';
import { createNamespace, gone, podReady, serviceFor, startApp } from '../cluster/support/workloads.js';
import { exactly } from '../unit/support/exactly.js';
import {
  createObjects,
  helm,
  hurrying,
  installOfficial,
  mirrorImages,
  OFFICIAL_USER,
  officialRelease,
  RELAY_ADDRESS,
  SERVICE_MONITOR,
  SYSTEM_NODE,
  valuesFile,
} from './support/official.js';
import { allAnswer, fromCluster, fromHost, outages, PROBE_MS, tailnetLb, watchForTwins } from './support/watching.js';

const MAX_OUTAGE_SECONDS = 15;
const CHART = inRepository('manifests/chart');
/** What version 0.1 does not serve. */
const ONCE_LOST = ['Recorder/sessions', 'Tailnet/partners', 'ProxyGroup/abroad', 'ProxyClass/direct'];
const GROUP_KINDS = ['Connector', 'PeerRelay', 'ProxyGroup', 'Recorder', 'Tailnet', 'DNSConfig', 'ProxyClass'];

// The watch of the pods never ends. Teardowns run in reverse, so this one comes after all the others.
t.teardown(() => setTimeout(() => process.exit(), 1000).unref());
diagnoseFailures(t);
const [tailnet, other, namespace, registry] = await Promise.all([
  startTailnet(),
  // Its device ids collide with the first one's.
  startTailnet({ domain: 'partners.ts.net', clientId: 'partner' }),
  createNamespace('shop'),
  startRegistry(t),
  startMetacontroller(),
  startWorkers(t),
]);
const [images] = await Promise.all([mirrorImages(registry), publish(t, 'node-2')]);
t.teardown(() => Promise.all([tailnet.stop(), other.stop()]));
await tailnet.configure({ ownedTags: ['tag:k8s', 'tag:web', 'tag:k8s-operator'] });
const [client, nas] = await Promise.all(['laptop', 'nas'].map((hostname) => tailnet.startClient({ hostname })));
const partner = await other.startClient();
await Promise.all([nas.serveEcho(80), startApp(namespace, APP), installOfficial(tailnet, registry)]);
const routed = await createObjects(tailnet, other, namespace, nas.ipv4);

const serials = {};
const overTailnet = (url) => async () => {
  const response = await client.fetch(url, { timeoutMs: PROBE_MS });
  if (response.certificate) (serials[url] ??= new Set()).add(response.certificate.serial);
  return response;
};
const at = (label) => `${label}.${tailnet.domain}`;
const inNamespace = (kind, name) => ref(kind, name, OPERATOR_NAMESPACE);
const probes = {
  Service: overTailnet(`http://${at('web')}/`),
  Ingress: overTailnet(`https://${at('site')}/`),
  egress: () => fromCluster(`http://out.${namespace}.svc.cluster.local/`),
  'backend on the host network': overTailnet(`http://${at('host')}/`),
  'egress from the host network': () => fromHost(SYSTEM_NODE, `out.${namespace}.svc.cluster.local`, '/'),
  'egress in a group, from the host network': () => fromHost(SYSTEM_NODE, `pooled.${namespace}.svc.cluster.local`, '/'),
  'metrics from the host network': () =>
    fromHost(SYSTEM_NODE, `edge-metrics.${OPERATOR_NAMESPACE}.svc.cluster.local`, ':9002/metrics'),
  Connector: overTailnet(`http://${routed}/`),
  'Service in a group': overTailnet(`http://${at('db')}/`),
  'Ingress in a group': overTailnet(`https://${at('wiki')}/`),
  'egress in a group': () => fromCluster(`http://pooled.${namespace}.svc.cluster.local/`),
  'Service in a group on the second tailnet': () =>
    partner.fetch('http://ledger.partners.ts.net/', { timeoutMs: PROBE_MS }),
  Recorder: () => partner.fetch('http://sessions-0.partners.ts.net/', { timeoutMs: PROBE_MS }),
  'API server group': overTailnet(`https://${at('kube')}/version`),
  "operator's API server proxy": overTailnet(`https://${at('tailscale-operator')}/version`),
  // Its load balancer, led to the pod's health check, since the clients of a relay that is down use another path.
  async PeerRelay() {
    const labelSelector = 'kubernetes.io/service-name=peerrelay-hub-0';
    const [{ endpoints }] = await kube.list(ref('EndpointSlice'), { namespace: OPERATOR_NAMESPACE, labelSelector });
    return fromHost('outside', endpoints[0].addresses[0], ':9002/healthz');
  },
};
await hurrying(allAnswer(probes, 300));
await eventually('the relay has its endpoint', async () => (await kube.get(ref('PeerRelay', 'hub'))).status.endpoints);

/** All that must outlast a migration. The operator's own device, and the proxy that replaces it, are apart. */
async function identities() {
  const isKept = ({ name }) => !/^(svc:)?(tailscale-operator|tailnet-lb-api-server)/.test(name);
  const byName = (a, b) => a.name.localeCompare(b.name);
  const devices = [...(await tailnet.devices()), ...(await other.devices())].map(
    ({ nodeId, name, addresses, tags, machineKey, enabledRoutes }) => ({
      nodeId,
      name,
      addresses,
      tags,
      machineKey,
      enabledRoutes,
    }),
  );
  const services = [...(await tailnet.services()), ...(await other.services())].map(({ name, addrs, tags, ports }) => ({
    name,
    addrs,
    tags,
    ports,
  }));
  const balancers = await Promise.all(
    ['nameserver', 'peerrelay-hub-0', 'edge-0-nodeport', 'edge-1-nodeport'].map((name) =>
      kube.get(inNamespace('Service', name)),
    ),
  );
  const metricsOf = async (type) =>
    (await kube.list(type, { namespace: OPERATOR_NAMESPACE, labelSelector: 'tailscale.com/metrics-target' })).map(
      ({ metadata: { name, uid, labels }, spec: { jobLabel, targetLabels } }) => {
        const prometheus = Object.entries(labels).filter(([key]) => key.startsWith('ts_'));
        return { name, uid, prometheus, jobLabel, targetLabels };
      },
    );
  return {
    metrics: [await metricsOf(ref('Service')), await metricsOf(SERVICE_MONITOR)],
    devices: devices.filter(isKept).sort(byName),
    services: services.filter(isKept).sort(byName),
    issued: await tailnet.certificates(),
    serials: Object.fromEntries(Object.entries(serials).map(([url, seen]) => [url, [...seen]])),
    balancers: balancers.map(({ metadata, spec }) => [
      metadata.uid,
      spec.clusterIP,
      spec.type === 'NodePort' && spec.ports[0].nodePort,
    ]),
    account: (await kube.get(inNamespace('ServiceAccount', 'sessions'))).metadata.uid,
    relay: (await kube.get(ref('PeerRelay', 'hub'))).status.endpoints,
  };
}
const operatorDevice = async () => (await tailnet.devices()).find(({ name }) => name.startsWith('tailscale-operator'));
const crds = async () =>
  (await kube.list(ref('CustomResourceDefinition')))
    .filter(({ spec }) => spec.group === 'tailscale.com' && spec.names.kind !== 'ClusterConfig')
    .map(({ metadata: { name, labels, annotations }, spec }) => ({ name, labels, annotations, spec }));
const keysFor = async (since) => (await tailnet.keys()).slice(since).map(({ description }) => description);
const before = await identities();
const [operator, officialCrds] = [await operatorDevice(), await crds()];
const watched = watchForTwins(OPERATOR_NAMESPACE);

async function keepsEverything(t) {
  t.strictSame(
    await identities(),
    before,
    'every device, address, tag, route, certificate and metrics Service is the same',
  );
  t.same([...watched.twins], [], `none of ${watched.pods} pods began while another had its device`);
  const endpoints = async () => {
    const { devices } = (await kube.get(ref('ProxyGroup', 'edge'))).status;
    return devices.flatMap(({ staticEndpoints }) => staticEndpoints);
  };
  const atNodePorts = before.balancers.slice(2).map(([, , port]) => `${addressOf('node-2')}:${port}`);
  await becomes(t, 'each replica has the same static endpoint', endpoints, atNodePorts, 120);
  for (const name of ['edge-0-nodeport', 'edge-1-nodeport']) {
    const { selector, ports } = (await kube.get(inNamespace('Service', name))).spec;
    const { spec } = await kube.get(inNamespace('Pod', Object.values(selector)[0]));
    const { value } = spec.containers[0].env.find((variable) => variable.name === 'PORT');
    t.equal(ports[0].targetPort, Number(value), `${name} leads to the port of a pod`);
  }
  await becomes(t, 'UDP is carried', () => client.udp(at('web'), 53, 'ping', { timeoutMs: 2000 }), `${APP}:ping`);
}

function staysShort(t, seconds) {
  const long = Object.entries(seconds).filter(([, gap]) => gap >= MAX_OUTAGE_SECONDS);
  t.same(long, [], `each outage is under ${MAX_OUTAGE_SECONDS} s`);
}

await t.test('the official operator serves them all', async (t) => {
  t.equal(before.devices.length, 13);
  t.same(
    before.metrics.map(({ length }) => length),
    [6, 6],
  );
  t.same(
    before.services.map(({ name }) => name),
    ['svc:db', 'svc:kube', 'svc:ledger', 'svc:wiki'],
  );
  t.same(Object.values(before.issued), [1, 1, 1, 1]);
  t.match(before.relay, exactly([{ address: RELAY_ADDRESS }]));
});

await t.test('beside it, each serves its own and writes nothing of the other', async (t) => {
  const mark = auditMark();
  const trial = await createNamespace('trial');
  const credentials = { oauth: { clientId: tailnet.clientId, clientSecret: tailnet.clientSecret } };
  const values = { settings: { OPERATOR_LOGIN_SERVER: tailnet.url }, credentials, replicas: 1 };
  await helm('install', 'tailnet-lb', CHART, '--set=soleOperator=false', await valuesFile('beside', values));
  await startApp(trial, APP);
  const spec = { type: 'LoadBalancer', loadBalancerClass: 'tailnet-lb', selector: { app: APP } };
  const service = await kube.create(serviceFor(trial, 'ours', { spec }));
  const overrides = {
    labels: { 'tailscale.com/proxy-class': 'local' },
    spec: { ingressClassName: 'tailnet-lb', tls: [{ hosts: ['tried'] }] },
  };
  await kube.create(ingressFor(trial, 'tried', { '/': [APP, 80] }, overrides));
  await hasCondition(service, 'ProxyCreated', /./, { type: 'TailnetLBProxyReady', seconds: 240 });
  t.match(await fetched(client, `http://${at(`${trial}-ours`)}/`), { name: APP });
  t.match(await fetched(client, `https://${at('tried')}/`, {}, 120), { name: APP });
  before.issued[at('tried')] = 1;
  await allAnswer(probes);
  const doctor = await tailnetLb(['doctor', '-n', 'tailnet-lb']);
  t.match(doctor, { code: 0, stdout: /runs beside tailnet-lb, and they share nothing/ });
  t.match(await tailnetLb(['migrate', '--apply']), {
    code: 1,
    stderr: /tailnet-lb runs in namespace tailnet-lb/,
  });

  // The overlay takes the chart's place, and is then purged.
  await helm('uninstall', 'tailnet-lb');
  await kubectl([
    '-n',
    'tailnet-lb',
    'create',
    'secret',
    'generic',
    'operator-oauth',
    `--from-literal=client_id=${tailnet.clientId}`,
    `--from-literal=client_secret=${tailnet.clientSecret}`,
  ]);
  await kubectl(['apply', '--kustomize', inRepository('manifests/beside')]);
  await kubectl(['-n', 'tailnet-lb', 'set', 'env', 'deployment/tailnet-lb', `OPERATOR_LOGIN_SERVER=${tailnet.url}`]);
  await kubectl(['-n', 'tailnet-lb', 'rollout', 'status', 'deployment/tailnet-lb']);
  await eventually(
    'the hooks are back',
    async () => (await kube.list(ref('Exposure'))).every(({ metadata }) => metadata.finalizers?.length),
    120,
  );
  await run('make', ['--directory', inRepository(''), 'purge'], { seconds: 300 });

  const ours = await writesSince(mark, { user: [METACONTROLLER_USER, 'system:serviceaccount:tailnet-lb:tailnet-lb'] });
  const isOfficial = (write) =>
    [OPERATOR_NAMESPACE, namespace].includes(write.namespace) || write.group === 'tailscale.com';
  t.ok(ours.length > 0);
  // Until new hooks listen, Metacontroller reports a SyncError on every Service and Ingress.
  const syncErrors = await kube.list(ref('Event'), { fieldSelector: 'reason=SyncError' });
  const isSyncError = (write) =>
    write.resource === 'events' &&
    syncErrors.some(({ metadata }) => metadata.name === write.name && metadata.namespace === write.namespace);
  const written = ours.filter((write) => isOfficial(write) && !isSyncError(write));
  t.same(written, [], 'we wrote nothing of its');
  const theirs = await writesSince(mark, { user: OFFICIAL_USER });
  t.same(
    theirs.filter((write) => [trial, 'tailnet-lb'].includes(write.namespace)),
    [],
    'it wrote nothing of ours',
  );
  t.same(await crds(), officialCrds, 'its CRDs are as they were');
  await allAnswer(probes);
  await keepsEverything(t);
  await kube.delete(ref('Namespace', trial));
  await gone(ref('Namespace', trial), 120);
});

/** The command line's writes. The test itself keeps a Node's status fresh, as the same user. */
const adminWrites = async (mark) =>
  (await writesSince(mark, { user: /^(?!system:|kubelet)/ })).filter(({ name }) => name !== 'node-2-public');

await t.test('the plan has every device and no loss, and changes nothing', async (t) => {
  const [mark, calls] = [auditMark(), (await tailnet.keys()).length];
  const { code, stdout } = await tailnetLb(['migrate', '--json']);
  const { items, obstacles } = JSON.parse(stdout);
  t.same({ code, obstacles }, { code: 0, obstacles: [] });
  const planned = items.flatMap(({ devices }) => devices.flatMap(({ id }) => id ?? []));
  t.same(planned.sort(), before.devices.map(({ nodeId }) => nodeId).sort());
  t.same(await adminWrites(mark), []);
  t.equal((await tailnet.keys()).length, calls);
});

await t.test('--apply stops nothing while an image cannot be pulled', async (t) => {
  const mark = auditMark();
  const missing = `${registry.host}/mirror/product:missing`;
  const { code, stderr } = await tailnetLb(['migrate', '--apply', `--image=${missing}`]);
  t.same([code, stderr.match(/(?<=--accept )\S+/g)], [1, [`Image/${missing}`]]);
  t.match(stderr, /cannot be pulled on node node.*not found/);
  const written = await adminWrites(mark);
  t.same(
    written.filter(({ name }) => !name.startsWith('tailnet-lb-pull-')),
    [],
  );
  t.same(await kube.list(ref('Pod'), { labelSelector: 'tailnet-lb.dev/pull-check' }), []);
});

await t.test('--apply, interrupted, killed and run again, keeps everything', async (t) => {
  const keys = (await tailnet.keys()).length;
  const warnings = async () =>
    (await kube.list(ref('Event'), { fieldSelector: 'type=Warning,source=tailnet-lb' })).map(({ message }) => message);
  const warned = await warnings();
  const block = [];
  const install = async () => {
    await t.rejects(officialRelease('uninstall'), { stderr: /not found/ }, 'Helm can no longer delete the CRDs');
    const file = inClusterDirectory('tailnet-lb-values.yaml');
    const values = parse(await readFile(file, 'utf8'));
    const small = { ...values, replicas: 1, apiServerProxyConfig: { ...values.apiServerProxyConfig, replicas: 1 } };
    await writeFile(file, JSON.stringify(small));
    await run('sh', ['-c', block.join('\n')], { seconds: 400 });
  };
  const whileTerminating = async (pod, act) => {
    const isTerminating = async () => (await kube.get(inNamespace('Pod', pod))).metadata.deletionTimestamp;
    await eventually(`${pod} is terminating`, isTerminating, 300);
    act();
  };
  const edge = proxyName('ProxyGroup', '', 'edge');
  const progress = async () =>
    JSON.parse((await tailnetLb(['migrate', '--json'])).stdout).items.find(({ id }) => id === 'ProxyGroup/edge')
      .progress;
  const seconds = await outages(probes, async () => {
    const flags = [`--image=${images.product}`, `--set=POOL_DNS_IMAGE=${images.coredns}`];
    const interrupted = await tailnetLb(['migrate', '--apply', ...flags], (line, kill) => {
      if (/^ {2}(kubectl|helm) /.test(line)) block.push(line);
      if (line.endsWith('] ProxyGroup/edge')) return whileTerminating('edge-0', () => kill('SIGINT'));
      return line.startsWith('This waits') && install();
    });
    t.match(interrupted, { code: 130, stdout: /moved from pod edge-0 to \S+\n$/, stderr: /Go on with .* --apply/ });
    t.equal(await progress(), '1 of 2 replicas moved');
    t.match(await tailnetLb(['migrate', '--finish']), { code: 1, stderr: /--apply has begun/ });

    const killed = await tailnetLb(
      ['migrate', '--apply'],
      (line, kill) => line.endsWith('] ProxyGroup/edge') && whileTerminating('edge-1', kill),
    );
    t.equal(killed.signal, 'SIGKILL', killed.stderr);
    t.notOk(await kube.get(inNamespace('Pod', `${edge}-1`)), 'it was killed before our pod could start');
    t.ok(await podReady(OPERATOR_NAMESPACE, `${edge}-1`, 180), 'the hooks start it by themselves');
    t.equal(await progress(), '2 of 2 replicas moved');
    t.match(await tailnetLb(['migrate', '--apply']), { code: 0, stdout: /web has been taken over[^]*has taken over/ });
  });
  t.same(
    (await warnings()).filter((message) => !warned.includes(message)),
    [],
    'it raised no Warning',
  );
  const ours = await kube.list(ref('Pod'), { namespace: OPERATOR_NAMESPACE });
  const used = ours.flatMap(({ spec }) => spec.containers.map(({ image }) => image));
  t.same([...new Set(used.filter((image) => !/k8s-nameserver|tsrecorder/.test(image)))].sort(), [
    images.coredns,
    images['k8s-proxy'],
    images.product,
    images.tailscale,
  ]);
  t.equal(new Set(ours.map(({ spec }) => spec.nodeName)).size, 3, 'the pods are on three nodes');
  const hooks = ours.find(({ metadata }) => metadata.labels['app.kubernetes.io/name'] === 'tailnet-lb');
  t.match(hooks, { metadata: { annotations: { team: 'network' } }, spec: { nodeName: SYSTEM_NODE } });
  await t.rejects(fromHost('outside', hooks.status.podIP, ':8080/healthz'), 'policies are enforced');
  staysShort(t, seconds);
  await keepsEverything(t);
  t.match(
    await keysFor(keys),
    { length: 1, 0: /tailnet-lb-api-server/ },
    'the one key is for the new API server proxy',
  );
  const pods = await kube.list(ref('Pod'), {
    namespace: OPERATOR_NAMESPACE,
    labelSelector: 'tailscale.com/managed,!tailnet-lb.dev/proxy',
  });
  t.same(
    pods.map(({ metadata }) => metadata.name),
    [],
    'no official proxy runs',
  );
  const web = await hasCondition(ref('Service', 'web', namespace), 'ProxyCreated');
  t.equal(web.metadata.finalizers, undefined);
  t.equal(web.status.loadBalancer.ingress[0].ip, before.devices.find(({ name }) => name === at('web')).addresses[0]);
});

await t.test('--rollback returns the same devices, to a release that Helm can upgrade', async (t) => {
  const late = await kube.create(serviceFor(namespace, 'late', { annotations: { 'tailscale.com/expose': 'true' } }));
  await hasCondition(late, 'ProxyCreated');
  t.match(await tailnetLb(['migrate', '--rollback']), {
    code: 1,
    stderr: `cannot go back: Service/${namespace}/late.`,
  });
  await kube.delete(late);
  await gone(ref('Exposure', 'service-late', namespace), 120);

  const keys = (await tailnet.keys()).length;
  await outages(probes, async () => {
    const killed = await tailnetLb(['migrate', '--rollback'], (line, kill) => line.includes('] Connector/') && kill());
    t.equal(killed.signal, 'SIGKILL', killed.stderr);
    t.match(await tailnetLb(['migrate', '--rollback']), { code: 0 });
  });
  await keepsEverything(t);
  t.same(await keysFor(keys), []);
  t.match(await operatorDevice(), { nodeId: operator.nodeId, name: operator.name });
  t.same(await crds(), officialCrds);
  t.same(await kube.list(ref('Secret'), { labelSelector: 'tailnet-lb.dev/proxy' }), []);
  t.same(
    (await tailnet.services()).flatMap(({ annotations }) => Object.keys(annotations)),
    Array(3).fill('tailscale.com/owner-references'),
  );
  await officialRelease('upgrade', '--reuse-values', '--set=operatorConfig.logging=debug');
  await kubectl(['rollout', 'status', 'deployment/operator', '--namespace', OPERATOR_NAMESPACE]);
  t.same(
    JSON.parse(await helm('list', '--all-namespaces', '--output=json')).map(({ name }) => name),
    ['tailscale-operator'],
  );

  // It works again: an edit reaches a device.
  const connector = ref('Connector', 'router');
  const advertised = async () =>
    (await tailnet.devices()).find(({ hostname }) => hostname === 'router-connector').advertisedRoutes;
  await kube.patch(connector, { spec: { subnetRouter: { advertiseRoutes: [`${routed}/32`, '192.0.2.0/24'] } } });
  await becomes(t, 'the official operator acts on an edit', async () => (await advertised()).length, 2, 180);
  await kube.patch(connector, { spec: { subnetRouter: { advertiseRoutes: [`${routed}/32`] } } });
  await eventually(
    'the groups are whole',
    async () => {
      const groups = await kube.list(ref('ProxyGroup'));
      return groups.every((group) => conditionOf(group, 'ProxyGroupReady')?.status === 'True');
    },
    180,
  );
  await allAnswer(probes);
});

await t.test(
  'a second migration, begun by version 0.1 and to the kustomize install, and --finish leave nothing of it',
  async (t) => {
    const install = async () => {
      const settings = { COMPATIBILITY: 'official', OPERATOR_LOGIN_SERVER: tailnet.url, PROXY_DEFAULT_CLASS: 'local' };
      await applyManifests({ ...settings, PROXY_IMAGE: images.tailscale }, { components: ['components/api-server'] });
      await kube.delete(inNamespace('NetworkPolicy', 'tailnet-lb-proxies'));
    };
    const seconds = await outages(probes, async () => {
      const begun = await tailnetLb(
        ['migrate', '--apply', `--accept=${[...ONCE_LOST, `Service/${namespace}/ledger`]}`],
        (line, kill) => (line.includes('] Connector/') ? kill() : line.startsWith('Now install') && install()),
        join(process.env.RELEASED_SOURCE, 'dist/main.js'),
      );
      t.equal(begun.signal, 'SIGKILL', begun.stderr);
      const applied = await tailnetLb(['migrate', '--apply']);
      t.equal(applied.code, 0, applied.stderr);
    });
    staysShort(t, seconds);
    const finishing = await outages(probes, async () => t.match(await tailnetLb(['migrate', '--finish']), { code: 0 }));
    staysShort(t, finishing);
    await keepsEverything(t);

    t.equal(await operatorDevice(), undefined);
    const kinds =
      'statefulsets,deployments,pods,services,secrets,configmaps,serviceaccounts,roles,rolebindings,endpointslices';
    const others = () =>
      kubectl([
        'get',
        kinds,
        '-n',
        OPERATOR_NAMESPACE,
        '-o',
        'name',
        '-l',
        '!tailnet-lb.dev/proxy,app.kubernetes.io/name!=tailnet-lb',
      ]);
    await becomes(
      t,
      'the namespace holds only what is ours',
      others,
      'secret/operator-oauth\nsecret/partners\nsecret/registry\nconfigmap/kube-root-ca.crt\nserviceaccount/default\n',
    );
    t.notMatch(
      await kubectl(['get', 'crds,clusterroles,clusterrolebindings,validatingadmissionpolicies', '-o', 'name']),
      /tailscale-(operator|auth)|\/ts-/,
    );
    const objects = (
      await Promise.all([...GROUP_KINDS, 'Service', 'Ingress'].map((kind) => kube.list(ref(kind))))
    ).flat();
    t.same(
      objects.flatMap(({ metadata }) => metadata.finalizers ?? []).filter((name) => /^tail/.test(name)),
      [],
    );
    t.notMatch(JSON.stringify([await tailnet.services(), await other.services()]), 'owner-references');
    t.match(await tailnetLb(['doctor']), { code: 0 });
    t.match(await tailnetLb(['migrate']), { code: 1, stderr: /no official Tailscale operator/ });

    const resolver = new Resolver({ timeout: 1000 });
    resolver.setServers([before.balancers[0][1]]);
    const annotations = { 'tailscale.com/tailnet-ip': null, 'tailscale.com/tailnet-fqdn': at('nas') };
    await kube.patch(ref('Service', 'pooled', namespace), { metadata: { annotations } });
    t.ok(await eventually('the nameserver answers at its old address', () => resolver.resolve4(at('nas')), 120));

    // What was taken over is ours to delete.
    await kube.delete(ref('Service', 'web', namespace));
    await kube.delete(ref('Ingress', 'wiki', namespace));
    const names = async () =>
      [...(await tailnet.devices()), ...(await tailnet.services())]
        .map(({ name }) => name)
        .filter((name) => /^web\.|wiki/.test(name));
    await becomes(t, 'a deletion takes the device, and the Tailscale Service', names, [], 180);
  },
);
