// What a platform team does: the examples, an upgrade, removal, another way to install, and a purge.
import assert from 'node:assert/strict';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import t from 'tap';
import { parseAllDocuments } from 'yaml';
import { DEVICE_KINDS } from '#hooks/controllers/kinds.js';
import { inClusterDirectory, inRepository, installCrds, kube, kubectl, ref, run } from './support/cluster.js';
import { assignAddress } from './support/connectors.js';
import { eventually } from './support/eventually.js';
import { issue } from './support/ingresses.js';
import { kubectlOf } from './support/kubectl.js';
import {
  fetched,
  forbiddenSince,
  hasCondition,
  install,
  OPERATOR_NAMESPACE,
  rolledOut,
  setUp,
  useOAuth,
  writesOverResync,
} from './support/product.js';
import { becomes, runOf } from './support/scenarios.js';
import { NODE_ADDRESS } from './support/tailnet.js';
import { APP_IMAGE, createNamespace, gone } from './support/workloads.js';

const AUDIENCE = 'api.tailnet.test/cluster';
const settings = { PROXY_DEFAULT_CLASS: 'test-tailnet', CONNECTOR_APPROVE_ROUTES: true };
const { tailnet, client, mark } = await setUp(t, { settings });
settings.OPERATOR_LOGIN_SERVER = tailnet.url;
const namespace = await createNamespace('examples', { level: 'privileged' });
const hello = ref('Service', 'hello', namespace);

const make = (target) => run('make', ['--directory', inRepository(''), target], { seconds: 240 });
const helm = (...args) => run('helm', args, { seconds: 240 });
const listAll = async (...kinds) => (await Promise.all(kinds.map((kind) => kube.list(ref(kind))))).flat();
const parents = () => listAll(...DEVICE_KINDS.map(({ kind }) => kind));
const finalizers = async () => (await parents()).flatMap(({ metadata }) => metadata.finalizers ?? []);
const tagsOf = async (hostname) => (await tailnet.devices()).find((device) => device.hostname === hostname).tags;
const allReady = () =>
  eventually(
    'everything is ready',
    async () => {
      const conditions = (await parents()).map(({ status }) => status.conditions).flat();
      assert.deepEqual(
        conditions.filter(({ status }) => status !== 'True'),
        [],
      );
      for (const { spec, status } of await kube.list(ref('StatefulSet')))
        assert.equal(status.readyReplicas, spec.replicas);
      return true;
    },
    180,
  );

/** All that must outlast an upgrade or a reinstall. */
async function estate() {
  return {
    devices: (await tailnet.devices()).map(({ nodeId, name, addresses }) => [nodeId, name, addresses]),
    keys: (await tailnet.keys()).length,
    services: (await tailnet.services()).map(({ name, addrs }) => [name, addrs]),
    pods: (await kube.list(ref('Pod'), { labelSelector: 'tailnet-lb.dev/proxy' })).map(runOf),
    published: (await listAll('Service', 'Ingress')).flatMap(({ status }) => status.loadBalancer.ingress ?? []),
  };
}
let before;

async function untouched(t) {
  t.same(await estate(), before, 'every device, address and pod is as it was');
  t.match(await fetched(client, `http://hello.${tailnet.domain}/`), { name: 'hello' });
}

const peerFor = (_, name) => `${name === 'nas' ? 'hello' : 'udp-echo'}.${tailnet.domain}`;

/** The test's app stands in for the examples' own, which this cluster cannot pull, and two of them for their peers. */
async function applyExample(file) {
  const text = await readFile(inRepository(`manifests/examples/${file}`), 'utf8');
  for (const document of parseAllDocuments(text.replace(/(nas|resolver)\.example\.ts\.net/g, peerFor))) {
    const object = document.toJS();
    if (object.kind === 'Deployment') {
      const args = ['app', `--name=${object.metadata.name}`, '--http=8080', '--udp=8080'];
      Object.assign(object.spec.template.spec.containers[0], { image: APP_IMAGE, args });
    }
    // As that example says to: the test's control server and relay have ports of their own.
    if (object.kind === 'NetworkPolicy')
      object.spec.egress?.push({ to: [{ ipBlock: { cidr: `${NODE_ADDRESS}/32` } }] });
    if ((await kube.describe(object)).namespaced) object.metadata.namespace = namespace;
    await kube.create(object);
  }
}

async function createHookCertificate() {
  const [key, certificate] = ['hooks.key', 'hooks.crt'].map(inClusterDirectory);
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=hooks'.split(' ');
  const name = `subjectAltName=DNS:tailnet-lb.${OPERATOR_NAMESPACE}`;
  await run('openssl', [...request, '-addext', name, '-keyout', key, '-out', certificate]);
  const [keyData, certificateData] = await Promise.all([key, certificate].map((path) => readFile(path, 'base64')));
  await kube.apply({
    ...ref('Secret', 'tailnet-lb-tls', OPERATOR_NAMESPACE),
    data: { 'tls.key': keyData, 'tls.crt': certificateData, 'ca.crt': certificateData },
  });
}

await t.test('every example becomes ready, and answers', async (t) => {
  const env = Object.entries(tailnet.proxyEnv).map(([name, value]) => ({ name, value }));
  const spec = { statefulSet: { pod: { tailscaleContainer: { env } } } };
  await kube.apply({ ...ref('ProxyClass', settings.PROXY_DEFAULT_CLASS), spec });
  const ca = await issue(namespace, 'www-tls', 'www.example.com');
  // These need a bucket, a public address and a Headscale. Their kinds have test files of their own.
  const onlyChecked = ['recorder.yaml', 'static-endpoints.yaml', 'tailnet.yaml'];
  for (const file of await readdir(inRepository('manifests/examples'))) {
    if (onlyChecked.includes(file))
      await run('kubectl', ['create', '--dry-run=server', '--filename', inRepository(`manifests/examples/${file}`)]);
    // Those need Gateway API, and gateway-versions.test.js checks them.
    else if (!file.startsWith('gateway')) await applyExample(file);
  }
  await assignAddress('peerrelay-relay-0', { ip: '203.0.113.10' });
  for (const service of await kube.list(ref('Service'), { namespace, labelSelector: '!tailscale.com/managed' })) {
    if (service.metadata.name !== 'site') await hasCondition(service, 'ProxyCreated', /./, { seconds: 180 });
  }
  await allReady();

  const at = (label) => `${label}.${tailnet.domain}`;
  const pooled = (await kube.get(ref('Service', 'pooled', namespace))).status.loadBalancer.ingress[0];
  t.equal(pooled.hostname, `pooled-${namespace}.cluster.example`);
  const annotated = await kube.get(ref('Service', 'annotated', namespace));
  const pages = {
    hello: [`http://${at('hello')}`],
    // The second is through the Connector, which the example's NetworkPolicy keeps from hello.
    annotated: [`http://${at(`${namespace}-annotated`)}`, `http://${annotated.spec.clusterIP}`],
    site: [`http://${at('site')}`, `https://${at('site')}`],
    'udp-echo': [`http://${at('udp-echo')}:8080`],
    replicated: [`http://${at(`${namespace}-replicated`)}`, `http://${at(`${namespace}-replicated-1`)}`],
    pooled: [`http://${pooled.ip}`],
    shop: [`http://${at('shop-tcp')}`, `http://${at('shop')}`, `https://${at('shop')}`],
  };
  const apps = await kube.list(ref('Deployment'), { namespace });
  t.same(apps.map(({ metadata }) => metadata.name).sort(), Object.keys(pages).sort(), 'each example is tried here');
  for (const [name, urls] of Object.entries(pages)) {
    for (const url of urls) t.match(await fetched(client, url, { timeoutMs: 10_000 }, 120), { name }, url);
  }
  t.match(await fetched(client, `https://${at('www')}`, { host: 'www.example.com', ca }), { name: 'site' });
  t.equal(await client.udp(at('udp-echo'), 8080, 'ping'), 'udp-echo:ping');
  t.same(await writesOverResync(), [], 'and then costs no write');
  before = await estate();
});

const skip = !before && 'the examples did not become ready';

t.test(
  'an upgrade brings new tags to every proxy promptly, and a mistyped class releases nothing',
  { skip },
  async (t) => {
    await install({
      ...settings,
      PROXY_TAGS: 'tag:web',
      API_CONCURRENCY: 8,
      OPERATOR_LOAD_BALANCER_CLASS: 'tailscael',
      OPERATOR_INGRESS_CLASS_NAME: 'tailscael',
    });
    const tags = async () => (await tailnet.devices()).map((device) => device.tags);
    await becomes(t, 'every device is retagged', tags, Array(before.devices.length).fill(['tag:web']), 30);
    t.same(await writesOverResync(), []);
    await untouched(t);
  },
);

t.test('make undeploy leaves no finalizer, and the proxies forward', { skip }, async (t) => {
  t.not((await finalizers()).length, 0);
  await make('undeploy');
  t.same(await finalizers(), []);
  t.same(await listAll('CompositeController', 'DecoratorController'), []);
  t.equal(await kube.get(ref('Deployment', 'tailnet-lb', OPERATOR_NAMESPACE)), undefined);
  await untouched(t);
  await t.rejects(make('delete-devices'), { stderr: /Install it again first/ }, 'devices cannot be lost meanwhile');
});

t.test('a Helm install, with TLS and workload identity, picks up the same devices', { skip }, async (t) => {
  await Promise.all([createHookCertificate(), tailnet.configure({ audience: AUDIENCE }), tailnet.resetCalls()]);
  await kube.delete(ref('Secret', 'operator-oauth', OPERATOR_NAMESPACE));
  const values = inClusterDirectory('values.json');
  const credentials = { workloadIdentity: { clientId: tailnet.clientId, audience: AUDIENCE } };
  await writeFile(values, JSON.stringify({ settings, credentials, tls: { enabled: true }, replicas: 1 }));
  await helm('install', 'tailnet-lb', inRepository('manifests/chart'), '--values', values, '--take-ownership');
  await rolledOut();
  await becomes(t, 'the hooks act again', () => tagsOf('hello'), ['tag:k8s']);
  await becomes(t, 'every finalizer is back', async () => (await finalizers()).length, (await parents()).length);
  const logins = (await tailnet.calls()).filter(({ path }) => path.startsWith('/oauth/'));
  t.match(logins, { length: 1, 0: { path: '/oauth/token-exchange', status: 200 } });
  await allReady();
  await untouched(t);
});

t.test("helm upgrade meets no conflict, even with the resync period that 0.1.0's hooks set", { skip }, async (t) => {
  const controller = ref('CompositeController', 'tailnet-lb-exposures');
  const patch = ['--type=merge', '--field-manager=tailnet-lb', '--patch={"spec":{"resyncPeriodSeconds":607}}'];
  await kubectl(['patch', controller.kind, controller.metadata.name, ...patch]);
  const { spec } = await kube.get(controller);
  await helm('upgrade', 'tailnet-lb', inRepository('manifests/chart'), '--reset-then-reuse-values');
  t.same((await kube.get(controller)).spec, spec);
});

t.test(
  'the chart moves an install only on purpose, and leaves a namespace to --create-namespace',
  { skip },
  async (t) => {
    const chart = inRepository('manifests/chart');
    await t.rejects(helm('upgrade', 'tailnet-lb', chart, '--set=namespace.name=edge'), {
      stderr: /runs in namespace tailscale, and these values would move it to edge.*--reset-then-reuse-values/,
    });
    const move = ['--set=namespace.name=edge', `--set=namespace.moveFrom=${OPERATOR_NAMESPACE}`, '--dry-run=server'];
    const hasNamespace = async (...flags) =>
      /^kind: Namespace$/m.test(await helm('template', 'tailnet-lb', chart, '--take-ownership', ...move, ...flags));
    t.equal(await hasNamespace(), true);
    t.equal(await hasNamespace('--namespace=edge'), false);
  },
);

t.test("the official chart's value runs an API server proxy", { skip }, async (t) => {
  const flags = ['--set-string=apiServerProxyConfig.mode=true', '--set=apiServerProxyConfig.replicas=1'];
  await helm('upgrade', 'tailnet-lb', inRepository('manifests/chart'), '--reset-then-reuse-values', ...flags);
  const server = `https://tailscale-operator.${tailnet.domain}`;
  const caller = await kubectlOf(client, { server, ca: tailnet.caCertificate });
  t.match(await eventually('kubectl is answered', () => caller.whoAmI(), 120), { username: 'tester@example.com' });
  // Its key is all that the uninstall will leave of it.
  before.keys++;
});

t.test('helm uninstall deletes that proxy and no other, and leaves no finalizer', { skip }, async (t) => {
  await t.rejects(make('undeploy'), { stderr: /Helm manages this install/ });
  await helm('uninstall', 'tailnet-lb');
  t.same(await finalizers(), []);
  t.same(await listAll('CompositeController', 'DecoratorController', 'Job'), []);
  await untouched(t);
});

t.test('after a reinstall, make purge deletes every device', { skip }, async (t) => {
  await useOAuth(tailnet);
  await install(settings);
  await becomes(t, 'every finalizer is back', async () => (await finalizers()).length, (await parents()).length);
  await untouched(t);
  // Hooks that are being removed outlive their role by some seconds. They go on polling their pods and the Tailnets,
  // and look for the parent of a device that the uninstall has deleted.
  const polled = ['pods', 'tailnets', ...DEVICE_KINDS.map(({ resource }) => resource)];
  const isLastPoll = ({ verb, resource }) => verb === 'list' && polled.includes(resource);
  t.same(
    (await forbiddenSince(mark)).filter((request) => !isLastPoll(request)),
    [],
  );

  t.teardown(() => installCrds(inRepository('manifests/crds')));
  await make('purge');
  t.same([await tailnet.devices(), await tailnet.services()], [[], []]);
  await becomes(t, 'no StatefulSet is left', () => kube.list(ref('StatefulSet')), []);
  t.same((await kube.get(hello)).status, { loadBalancer: {} }, "the user's Service stays, with nothing of ours");
  t.same((await estate()).published, []);
  t.equal(await kube.get(ref('CustomResourceDefinition', 'exposures.tailnet-lb.dev')), undefined);
  await kube.delete(ref('Namespace', namespace));
  await gone(hello);
});
