// Defaults and policy of proxies in the operator's namespace. The simulation and the cluster tests move them.
import t from 'tap';
import { identityState } from '#hooks/proxy/identity-state.js';
import { exactly } from './support/exactly.js';
import { START, startHooks } from './support/hooks.js';
import {
  backend,
  clusterScoped,
  conditionOf,
  encoded,
  EXPOSE,
  fileIn,
  ingress,
  json,
  path,
  PLAIN,
  rule,
  service,
} from './support/objects.js';
import { expose, Exposed, exposureOf, Parent, running } from './support/reconcile.js';

const PLACEMENT = 'tailnet-lb.dev/placement';
const OFFICIAL = { COMPATIBILITY: 'official' };
const PLACED = { PROXY_PLACEMENT: 'operator' };
const selecting = { selector: { app: 'web' } };

/** Hooks with a cluster that keeps what they write. */
function startPlacing(env) {
  const objects = new Map();
  const keyOf = ({ kind }, { namespace, name }) => `${kind} ${namespace}/${name}`;
  const store = async (type, object) => objects.set(keyOf(type, object.metadata), json(object)) && object;
  const kube = {
    get: async (type, name) => objects.get(keyOf(type, name)),
    list: async () => [],
    create: store,
    replace: store,
    patch: async () => ({}),
  };
  const hooks = startHooks({ env, kube });
  const sync = async (request) => (await store(request.parent, request.parent)) && hooks.sync(request);
  return { ...hooks, sync, proxy: () => [...objects.values()].find(({ kind }) => kind === 'Proxy') };
}

async function placed(env, source, related) {
  const hooks = startPlacing(env);
  const exposed = await expose(hooks, source, related);
  return { exposed, spec: hooks.proxy()?.spec };
}

t.test('where a new proxy goes', async (t) => {
  const asking = (placement) => service({ annotations: { [PLACEMENT]: placement } });
  const cases = [
    ['by default', {}, service(), 'source'],
    ['by the setting', PLACED, service(), 'operator'],
    ['by the annotation, as typed', {}, asking(' Operator\n'), 'operator'],
    ['against the setting', PLACED, asking('source'), 'source'],
    ['as the official operator does', OFFICIAL, service(), 'operator'],
    ['as given, under COMPATIBILITY', { ...OFFICIAL, PROXY_PLACEMENT: 'source' }, service(), 'source'],
    ['as the admin requires', { SOURCE_PLACEMENT_NAMESPACES: 'other-*' }, asking('source'), 'operator'],
    ['where it may', { ...PLACED, OPERATOR_PLACEMENT_NAMESPACES: '-' }, service(), 'source'],
    ["in the operator's own namespace", PLACED, service({ namespace: 'tailscale' }), 'source'],
  ];
  for (const [name, env, source, wanted] of cases) {
    const { exposed, spec } = await placed(env, source);
    t.same([spec !== undefined, exposed.children.length === 0], Array(2).fill(wanted === 'operator'), name);
  }
  const required = await placed({ SOURCE_PLACEMENT_NAMESPACES: '-' }, asking('source'));
  t.match(required.exposed.condition.message, /has no effect in namespace shop.*SOURCE_PLACEMENT_NAMESPACES/);
  const barred = await placed({ OPERATOR_PLACEMENT_NAMESPACES: '-' }, asking('operator'));
  t.match([barred.exposed.condition.message, barred.spec], [/OPERATOR_PLACEMENT_NAMESPACES/, undefined]);
  t.match((await placed({}, asking('tailscale'))).exposed.condition.message, 'must be one of source, operator');
});

t.test(
  "a preview shows the proxy in the operator's namespace, and hooks with no cluster say what they lack",
  async (t) => {
    const hooks = startHooks({ env: PLACED });
    const { children } = await hooks.sync({ parent: service(), children: {} });
    t.same(new Set(children.map(({ metadata }) => metadata.namespace)), new Set(['tailscale']));
    const exposed = await expose(hooks, service());
    t.match([exposed.condition.message, exposed.children], ['needs hooks with CLUSTER_ACCESS', { length: 0 }]);
  },
);

t.test('COMPATIBILITY changes the defaults of new objects only', async (t) => {
  const named = ingress({
    annotations: { 'tailscale.com/hostname': 'leftover' },
    spec: { tls: [{ hosts: ['docs.x.ts.net'] }] },
  });
  const byRule = ingress({ spec: { rules: [rule([path('/')], 'wiki')] } });
  const portless = service({
    annotations: EXPOSE,
    spec: { ...PLAIN, type: 'ExternalName', externalName: 'db.example.com', ports: [] },
  });
  const related = [backend('web')];
  t.match((await placed(OFFICIAL, service())).spec.options, { mode: 'kernel' });
  t.match((await placed(OFFICIAL, portless)).spec.forward, { dnsName: 'db.example.com' });
  t.match((await placed({ ...OFFICIAL, PROXY_DEFAULT_MODE: 'userspace' }, service())).spec.options, {
    mode: 'userspace',
  });
  t.match(await placed(OFFICIAL, named, related), {
    spec: { hostname: 'docs' },
    exposed: { condition: { message: /hostname has no effect/ } },
  });
  t.equal((await placed(OFFICIAL, byRule, related)).spec.hostname, 'shop-store-ingress');

  for (const source of [service(), named]) {
    const exposed = await running(startHooks(), source, related);
    const before = json(exposed.reply.children);
    exposed.hooks = startPlacing(OFFICIAL);
    t.same((await exposed.settle()).reply.children, before, `an existing ${source.kind} stays as it is`);

    for (const kinds of [['Secret'], ['Secret', 'StatefulSet']]) {
      const restored = new Exposed(startPlacing(OFFICIAL), source, related);
      restored.children = json(exposed.children.filter(({ kind }) => kinds.includes(kind)));
      await restored.settle();
      const shape = (one) => [one.env.TS_USERSPACE, one.config().Hostname, one.hooks.proxy()];
      t.same(shape(restored), shape(exposed), `and so does one that is restored from its ${kinds.join(' and ')}`);
    }
  }
});

t.test('a proxy that is between two devices does not move onto another tailnet', async (t) => {
  const key = { replica: 0, id: 'key', fingerprint: '00000000', issuedAt: START, count: 1 };
  for (const [tailnet, step] of [
    [undefined, 'left'],
    ['partners', undefined],
  ]) {
    const hooks = startPlacing({ ...PLACED, ALLOWED_TAILNETS: '*=*' });
    const exposed = await expose(hooks, service());
    hooks.proxy().status = { keys: [key] };
    await exposed.edit(service({ annotations: { [PLACEMENT]: 'source', 'tailnet-lb.dev/tailnet': tailnet } }));
    t.same([hooks.proxy().spec.move?.step, exposed.parent.status.tailnet], [step, undefined], `asking for ${tailnet}`);
  }
});

t.test("a backend that a tenant can point anywhere is checked in the operator's namespace", async (t) => {
  const external = (externalName) =>
    service({ annotations: EXPOSE, spec: { ...PLAIN, type: 'ExternalName', externalName } });
  for (const name of [
    '169.254.169.254',
    'metadata.google.internal',
    'tailnet-lb.tailscale',
    'a.b.tailscale.svc.cluster.local',
    '10-244-0-9.tailscale.pod',
  ]) {
    const { exposed, spec } = await placed(PLACED, external(name));
    t.match([exposed.condition.message, spec.forward], [`does not forward to ${name}`, undefined], name);
  }
  t.equal((await placed(PLACED, external('login.tailscale.com'))).spec.forward.dnsName, 'login.tailscale.com');
  t.equal((await placed(PLACED, external('tailnet-lb'))).spec.forward.dnsName, 'tailnet-lb.shop.svc.cluster.local');

  const closed = { ...PLACED, EXTERNAL_BACKEND_NAMESPACES: 'other' };
  for (const source of [external('db.example.com'), service()]) {
    const { exposed, spec } = await placed(closed, source);
    t.match([exposed.condition.message, spec.forward], [/EXTERNAL_BACKEND_NAMESPACES/, undefined]);
  }
  t.ok((await placed(closed, service({ spec: selecting }))).spec.forward);
  const paths = ingress({ spec: { rules: [rule([path('/'), path('/out', 'out')])] } });
  const backends = [backend('web', selecting), backend('out', { type: 'ExternalName', externalName: 'example.com' })];
  t.same(
    (await placed(closed, paths, backends)).spec.routes.map((route) => Boolean(route.backend)),
    [true, false],
  );
  t.ok(
    (await running(startHooks({ env: { EXTERNAL_BACKEND_NAMESPACES: '-' } }), external('db.example.com'))).serveConfig()
      .TCP,
    'a proxy beside its Service lends nothing',
  );
});

t.test('a pool forwards only for those that its policies and settings allow', async (t) => {
  const policy = (namespace, spec) =>
    clusterScoped('ProxyGroupPolicy', `p${Object.keys(spec)}`.toLowerCase(), spec, { namespace });
  async function joining(policies, env, spec = selecting) {
    const hooks = startHooks({ env });
    const source = service({ annotations: { 'tailnet-lb.dev/pool': 'main' }, spec });
    const config = clusterScoped('ClusterConfig', 'main', { domain: 'corp.example', numProxies: 1 });
    const pool = await new Parent(hooks, config, [await exposureOf(hooks, source), ...policies]).logIn();
    const { condition } = await expose(hooks, source, pool.all('PoolAddress'));
    return [Object.keys(fileIn(pool.secret('-0-config'), 'ingress-config.json')).length, condition.message];
  }
  const [served, refused] = [
    [1, /Waiting for an address/],
    [0, /shop may not join ClusterConfig main/],
  ];
  t.match(await joining([]), served);
  t.match(await joining([policy('other', {})]), served);
  t.match(await joining([policy('shop', {})]), refused);
  t.match(await joining([policy('shop', { ingress: ['main'] })]), refused);
  t.match(await joining([policy('shop', { clusterConfigs: ['main'] }), policy('shop', { ingress: [] })]), served);
  t.match(await joining([], { EXTERNAL_BACKEND_NAMESPACES: '-' }, {}), exactly([0, /EXTERNAL_BACKEND_NAMESPACES/]));

  const { parent } = await new Parent(startHooks(), policy('shop', { ingress: ['*'] })).settle();
  t.match(conditionOf(parent, 'ProxyGroupPolicyReady'), { status: 'False', message: /"\*" cannot be the name/ });
});

t.test('an identity moves without the preferences that a tenant could have set', async (t) => {
  const Config = { PrivateNodeKey: 'privkey:01', NodeID: 'n1' };
  const profile = { Config, ControlURL: 'https://evil.example', RunSSH: true, AdvertiseRoutes: ['10.0.0.0/8'] };
  const kept = {
    _machinekey: 'privkey:02',
    '_current-profile': 'profile-1a',
    device_fqdn: 'web.ts.net.',
    'web.ts.net.crt': 'c',
    'web.ts.net.key': 'k',
  };
  const data = encoded({
    ...kept,
    'profile-1a': JSON.stringify(profile),
    _serve_1a: '{}',
    reissue_authkey: '',
    'a.crt': 'x'.repeat(500_000),
  });
  t.same(identityState({ data }, { OPERATOR_LOGIN_SERVER: 'https://hs.example' }), {
    ...kept,
    'profile-1a': JSON.stringify({ ControlURL: 'https://hs.example', WantRunning: true, Config }),
  });
});

t.test("an arriving Proxy returns the source's identity as desired state, until its Secret has it", async (t) => {
  const hooks = startPlacing(PLACED);
  await expose(hooks, service());
  const { metadata, spec, ...proxy } = hooks.proxy();
  const parent = { ...proxy, metadata, spec: { ...spec, move: { step: 'arriving', replicas: [0] } } };
  const name = `${metadata.name}-0`;
  const stateIn = (namespace, texts) => ({
    'Secret.v1': { [name]: { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace }, data: encoded(texts) } },
  });
  const profile = JSON.stringify({ Config: { PrivateNodeKey: 'privkey:01' } });
  const related = stateIn('shop', {
    _machinekey: 'privkey:02',
    '_current-profile': 'profile-1a',
    'profile-1a': profile,
  });
  const copyFor = async (children) =>
    (await hooks.sync({ parent, children, related })).children.find((child) => child.metadata.name === name);

  const { stringData, data } = await copyFor({});
  t.strictSame([stringData._machinekey, data], ['privkey:02', undefined]);
  t.equal((await copyFor(stateIn('tailscale', stringData))).stringData, undefined);

  const secretsFor = async (parent) =>
    (await hooks.customize({ parent })).relatedResources.filter(({ resource }) => resource === 'secrets');
  t.strictSame(await secretsFor(parent), [{ apiVersion: 'v1', resource: 'secrets', namespace: 'shop', names: [name] }]);
  t.strictSame(await secretsFor({ ...parent, spec }), [], 'only during the move');
  t.strictSame(await secretsFor({ ...parent, metadata: { ...metadata, namespace: 'thief' } }), [], 'and never a copy');
});
