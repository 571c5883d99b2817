// What a change to the whole install, or a second hook replica, may and may not do to devices.
import t from 'tap';
import { KubeError } from '#hooks/cluster/kube-api.js';
import { inheritFromDeployment } from '#hooks/cluster/own-deployment.js';
import { findPodProblem } from '#hooks/cluster/pods.js';
import { loadSettings } from '#hooks/settings/settings.js';
import { exactly } from './support/exactly.js';
import { startHooks, testKube } from './support/hooks.js';
import { clusterScoped, conditionOf, service } from './support/objects.js';
import { expose, Exposed, Parent, running } from './support/reconcile.js';
import { MACHINE_KEY, startWithApi } from './support/tailscale-api.js';

const RECORD = '/api/v1/namespaces/tailscale/configmaps/tailnet-lb-tailnet';
const keyCalls = ({ calls }) => calls.filter((call) => call.includes('/keys'));
const connector = () => clusterScoped('Connector', 'lan', { exitNode: true });

/** A cluster in which the tailnet's record can be written, and `parent()` is the one Exposure. */
function clusterWith(parent) {
  const kube = testKube({ [RECORD]: { metadata: { name: 'tailnet-lb-tailnet' } } });
  const { get } = kube;
  return Object.assign(kube, {
    get: async (type, name) => (type.kind === 'Exposure' ? parent() : get(type, name)),
    list: async ({ kind }) => (kind === 'Exposure' && parent() ? [parent()] : []),
    patch: async ({ kind }, _, { data }) => kind === 'ConfigMap' && Object.assign(kube.objects[RECORD], { data }),
  });
}

t.test('every default image names its registry, which CRI-O requires', async (t) => {
  const images = Object.entries(loadSettings({})).filter(([name]) => name.endsWith('_IMAGE'));
  t.strictSame(
    images.map(([, image]) => image.split('/')[0]),
    ['docker.io', 'docker.io', 'docker.io', 'registry.k8s.io', 'docker.io', 'docker.io'],
  );
});

t.test("the hooks' pull Secrets reach the pods in their namespace, and no others", async (t) => {
  const settings = loadSettings({ HOOK_DEPLOYMENT: 'tailnet-lb' });
  const spec = { containers: [{ name: 'hooks', image: 'own' }], imagePullSecrets: [{ name: 'registry' }] };
  await inheritFromDeployment({ get: async () => ({ spec: { template: { spec } } }) }, settings);
  t.has(settings, { DIALER_IMAGE: 'own', IMAGE_PULL_SECRETS: exactly(['registry']) });

  const hooks = startHooks({ env: { IMAGE_PULL_SECRETS: 'registry' } });
  const dns = clusterScoped('DNSConfig', 'dns', { nameserver: {} });
  const pods = [
    await new Parent(hooks, connector()).settle(),
    await new Parent(hooks, dns, [dns]).settle(),
    await expose(hooks, service({ namespace: 'tailscale' })),
    await expose(hooks, service()),
  ];
  t.strictSame(
    pods.map(({ pod }) => pod.imagePullSecrets),
    [...Array(3).fill([{ name: 'registry' }]), undefined],
  );
});

t.test('a failed pull names the setting of that very image', async (t) => {
  const settingFor = (name, env) => {
    const status = { containerStatuses: [{ name, state: { waiting: { reason: 'ErrImagePull' } } }] };
    return /Check (\w+)/.exec(findPodProblem({ metadata: { name: 'p' }, spec: { containers: [{ env }] }, status }))[1];
  };
  t.strictSame(
    [
      ...['tailscaled', 'dialer', 'router', 'forwarder', 'coredns'].map((name) => settingFor(name)),
      settingFor('tailscaled', [{ name: 'TS_K8S_PROXY_CONFIG' }]),
    ],
    ['PROXY_IMAGE', 'DIALER_IMAGE', 'ROUTER_IMAGE', 'FORWARDER_IMAGE', 'POOL_DNS_IMAGE', 'K8S_PROXY_IMAGE'],
  );
});

t.test('with a static key, a proxy keeps its control server until the change is confirmed', async (t) => {
  const [before, after] = ['https://old.example.com', 'https://new.example.com'];
  const web = await running(startHooks({ env: { OPERATOR_LOGIN_SERVER: before } }), service());
  for (const [env, server] of [
    [{}, before],
    [{ OPERATOR_LOGIN_SERVER: after, REPLACE_DEVICES_FOR: 'tailscale' }, before],
    [{ OPERATOR_LOGIN_SERVER: after, REPLACE_DEVICES_FOR: `${after}/` }, after],
  ]) {
    web.hooks = startHooks({ env });
    t.equal((await web.settle()).config().ServerURL, server);
    t.equal(
      conditionOf(web.parent, 'ProxyUpToDate')?.reason,
      server === before ? 'ReplacementNotConfirmed' : undefined,
    );
  }
});

t.test("a Secret that a tenant labels for a Connector does not draw it into the tenant's namespace", async (t) => {
  const lan = await new Parent(startWithApi(), connector()).logIn(() => MACHINE_KEY);
  lan.stateSecret().metadata.resourceVersion = '1';
  lan.parent.metadata.generation++;
  const { metadata, ...secret } = (await lan.settle()).stateSecret();
  lan.children = [{ ...secret, metadata: { ...metadata, namespace: 'tenant', uid: 'planted' } }];
  t.strictSame([...new Set((await lan.step()).children.map((child) => child.metadata.namespace))], ['tailscale']);
});

t.test('new credentials are accepted if they see a device of ours, or once an admin confirms them', async (t) => {
  const kube = clusterWith(() => web.parent);
  const web = new Exposed(startWithApi({ kube }), service());
  await web.logIn(() => MACHINE_KEY);
  const recorded = () => kube.objects[RECORD].data.credentials;
  const use = async (client, { devices, env }) => {
    web.hooks = startWithApi({ kube, env });
    web.hooks.files.CLIENT_ID_FILE = client;
    if (!devices) web.hooks.devices.clear();
    return (await web.settle()).condition;
  };
  const first = recorded();
  t.equal(
    (await use('rotated', { devices: true })).message,
    'Serving at node0.example.ts.net (100.64.0.1). The tailnet granted the name node0 instead of shop-web: that name is taken, or a rename is under way.',
  );
  const second = recorded();
  t.not(second, first);

  const [, name] = /another tailnet.*REPLACE_DEVICES_FOR=(\S+)/.exec((await use('other', {})).message);
  t.strictSame([web.condition.status, web.published.length, recorded()], ['True', 1, second]);
  t.match((await use('other', { env: { REPLACE_DEVICES_FOR: name } })).message, /node0 is not on the tailnet/);
  t.equal(recorded(), name);
});

t.test('a stale call on another hook replica mints no second key', async (t) => {
  let stored;
  const kube = clusterWith(() => stored);
  const [first, second] = [startWithApi({ kube }), startWithApi({ kube })];
  const web = await new Exposed(first, service()).decorate();
  const stale = structuredClone(web.request);
  stored = (await web.step()).parent;
  t.equal(keyCalls(first).length, 1);
  t.strictSame((await second.sync(stale)).status.keys, stored.status.keys);
  t.strictSame(keyCalls(second), []);
});

t.test('a config Secret that a quota refuses costs one key, however long that lasts', async (t) => {
  const hooks = startWithApi();
  const web = await new Exposed(hooks, service()).step();
  t.ok(web.config().AuthKey, 'the first reply has the key');
  t.notOk(web.statefulSet);
  for (let retry = 0; retry < 5; retry++) {
    hooks.clock.advance(3600);
    await hooks.sync({ ...web.request, children: {} });
  }
  t.equal(keyCalls(hooks).length, 1);
});

t.test('a key whose reply was lost is revoked once the pod has logged in with another', async (t) => {
  const [first, second] = [startWithApi(), startWithApi()];
  const web = new Exposed(first, service());
  await web.decorate();
  const [{ id }] = (await first.sync(web.request)).status.keys;
  second.calls.push('so that its key gets another id');
  web.hooks = second;
  await web.logIn(() => MACHINE_KEY);
  web.hooks = first;
  await web.settle();
  t.strictSame(keyCalls(first), ['POST /api/v2/tailnet/-/keys', `DELETE /api/v2/tailnet/-/keys/${id}`]);
});

t.test('an Event that already exists is posted once after a restart, and not at every sync', async (t) => {
  let posts = 0;
  const create = () => Promise.reject(new KubeError(`refused ${++posts} times`, 409));
  const hooks = startHooks({ kube: { ...testKube(), create } });
  const object = service({ annotations: { 'tailscale.com/exposed': 'true' }, spec: { loadBalancerClass: 'other' } });
  for (let syncs = 0; syncs < 3; syncs++) await hooks.decorate({ object });
  t.equal(posts, 1);
});
