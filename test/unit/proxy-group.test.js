import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import t from 'tap';
import { exactly } from './support/exactly.js';
import { startHooks, testKube } from './support/hooks.js';
import { NEEDS_OPENSSL, writeCertificate } from './support/local.js';
import * as objects from './support/objects.js';
import { expose, exposureOf, Parent } from './support/reconcile.js';
import { MACHINE_KEY, startWithApi } from './support/tailscale-api.js';

const { backend, clusterScoped, conditionOf, encoded, ingress, service } = objects;
const annotations = { 'tailscale.com/proxy-group': 'edge' };
const OWNERS = 'tailnet-lb.dev/owners';
const [SITE, SITE_SERVICE] = ['shop-store-ingress.example.ts.net', 'svc:shop-store-ingress'];
const MODE = 'tailnet-lb.dev/mode';
const proxyGroup = ({ mode, ...spec } = {}) =>
  clusterScoped('ProxyGroup', 'edge', { type: 'ingress', ...spec }, { annotations: { [MODE]: mode } });
const mappingsOf = (group) =>
  group.secret('-0-config').data['ingress-config.json'] && group.config(0, 'ingress-config.json');
const readiness = ({ parent }) => conditionOf(parent, 'ProxyGroupReady');

async function startGroup(source, spec) {
  const hooks = startWithApi();
  const member = source && (await expose(hooks, source, [backend('web')]));
  const group = new Parent(hooks, proxyGroup(spec), member ? [member.parent] : []);
  await group.logIn(() => MACHINE_KEY);
  const hear = () => Object.assign(member, { related: [backend('web'), ...group.all('PoolAddress')] }).settle();
  return { hooks, group, member, hear };
}

/** Each pod reports that it has applied its config. */
function apply(group) {
  for (let ordinal = 0; ordinal < group.statefulSet.spec.replicas; ordinal++) {
    group.writeState(ordinal, {
      '_current-profile': 'profile-1',
      'profile-1': JSON.stringify({ AdvertiseServices: group.config(ordinal).AdvertiseServices }),
      _serve_1: JSON.stringify(group.serveConfig(ordinal)),
      'ingress-config.json': group.env.TS_USERSPACE === 'true' ? '' : JSON.stringify({ configs: mappingsOf(group) }),
    });
  }
  return group.settle();
}

t.test('a group of two by default, with its devices in status', async (t) => {
  const { group } = await startGroup(undefined, { hostnamePrefix: 'gate-' });
  t.has(group.statefulSet, { metadata: { name: 'ts-edge-7562b794', namespace: 'tailscale' }, spec: { replicas: 2 } });
  t.same([group.config(0).Hostname, group.config(1).Hostname], ['gate-0', 'gate-1']);
  t.has(group.parent.status, {
    devices: exactly([{ hostname: 'node0.example.ts.net' }, { tailnetIPs: ['100.64.0.2', 'fd7a:115c:a1e0::2'] }]),
    conditions: ['ProxyGroupReady', 'ProxyGroupAvailable'].map((type) => ({ type, status: 'True' })),
  });
  group.setPods(2, 1);
  t.has((await group.settle()).parent.status.conditions, exactly([{ status: 'False' }, { status: 'True' }]));
});

t.test('what cannot work gets a condition and no children', async (t) => {
  const headscale = { files: { HEADSCALE_API_KEY_FILE: 'key' }, env: { OPERATOR_LOGIN_SERVER: 'https://hs.example' } };
  const cases = [
    [startWithApi(), { type: 'sideways' }, /"sideways" is not supported/],
    [startHooks(), {}, /Tailscale Services are not available with a static auth key.*ClusterConfig/],
    [startHooks(headscale), {}, /Tailscale Services are not available on Headscale.*ClusterConfig/],
    [startHooks({ files: {} }), {}, /operator-oauth/],
  ];
  for (const [hooks, spec, message] of cases) {
    const group = await new Parent(hooks, proxyGroup(spec)).settle();
    t.match(readiness(group), { status: 'False', message });
    t.same(group.children, []);
    const member = await expose(hooks, service({ annotations }));
    group.related = [member.parent];
    member.related = (await group.settle()).children;
    t.match((await member.settle()).condition.message, message, 'and a member hears it');
  }
});

t.test('a Service gets one address, and leaves by withdrawing first', async (t) => {
  const { hooks, group, hear } = await startGroup(service({ annotations }));
  const { statefulSet } = group;
  t.has(hooks.services.get('svc:shop-web'), { tags: exactly(['tag:k8s']), annotations: { [OWNERS]: '["uid-edge"]' } });
  t.equal(group.all('PoolAddress')[0].metadata.name, 'svc.shop-web');
  t.same(group.config(1).AdvertiseServices, ['svc:shop-web']);
  t.same(group.config(1, 'ingress-config.json'), {
    'svc:shop-web': { IPv4Mapping: { TailscaleServiceIP: '100.100.1.1', ClusterIP: '10.96.0.5' } },
  });
  t.same((await hear()).published, []);
  await apply(group);
  t.match(await hear(), {
    published: { length: 1, 0: { hostname: 'shop-web.example.ts.net', ip: '100.100.1.1' } },
    children: { length: 0 },
  });
  hooks.calls.length = 0;
  await group.step();
  t.same(hooks.calls, [], 'a settled group makes no call');

  group.related = [];
  t.same((await group.settle()).config(0).AdvertiseServices, []);
  t.equal(hooks.services.size, 1, 'kept while a pod still advertises it');
  await apply(group);
  t.same([hooks.services.size, group.all('PoolAddress')], [0, []]);
  t.strictSame(group.statefulSet, statefulSet, 'no pod restarts');
});

t.test('a member is advertised only once its PoolAddress shows its addresses', async (t) => {
  const { hooks, group } = await startGroup();
  group.related = [await exposureOf(hooks, service({ annotations }))];
  const isRecorded = () => group.all('PoolAddress')[0]?.spec.service?.addresses !== undefined;
  for (let steps = 0; steps < 5 && !isRecorded(); steps++) await group.step();
  t.same([isRecorded(), group.config(0).AdvertiseServices], [true, []]);
  t.same((await group.step()).config(0).AdvertiseServices, ['svc:shop-web']);
});

t.test('a member that comes back gets its Service again, after a deletion whose answer was lost', async (t) => {
  const { hooks, group, member } = await startGroup(service({ annotations }));
  await apply(group);
  group.related = [];
  await group.settle();
  hooks.services.clear();
  group.related = [member.parent];
  await group.settle();
  t.strictSame([...hooks.services.keys()], ['svc:shop-web']);
});

t.test("a Tailscale Service that is not ours is never written, and a shared one is the last owner's", async (t) => {
  const { hooks, group } = await startGroup();
  const shared = { addrs: ['100.100.9.9'], annotations: { [OWNERS]: '["elsewhere"]' } };
  const foreign = { addrs: ['100.100.8.8'], annotations: { 'tailscale.com/owner-references': '{}' } };
  hooks.services.set('svc:shop-shared', shared).set('svc:shop-taken', foreign);
  const sources = ['shared', 'taken'].map((name) => service({ name, annotations }));
  sources.push(service({ name: 'twin', annotations: { ...annotations, 'tailscale.com/hostname': 'shop-shared' } }));
  group.related = await Promise.all(sources.map((source) => exposureOf(hooks, source)));
  await apply(await group.settle());
  t.match(
    group.all('PoolAddress').map(({ spec }) => spec),
    exactly([{ ips: shared.addrs, ready: true }, { message: /did not make/ }, { message: /taken by another Service/ }]),
  );
  t.equal(hooks.services.get('svc:shop-shared').annotations[OWNERS], '["elsewhere","uid-edge"]');
  group.related = [];
  await apply(await group.settle());
  t.has(hooks.services.get('svc:shop-shared'), shared);
  t.equal(hooks.services.get('svc:shop-taken'), foreign);
});

t.test('an Ingress is advertised once its shared certificate exists', async (t) => {
  const { group, hear } = await startGroup(ingress({ annotations }));
  const { apiVersion, kind, metadata, ...rest } = group.reply.children.find((child) => child.metadata.name === SITE);
  t.same([apiVersion, kind, rest], ['v1', 'Secret', { type: 'Opaque' }], 'it has no data key');
  t.has(metadata.labels, {
    'tailscale.com/managed': 'true',
    'tailscale.com/secret-type': 'certs',
    'tailscale.com/proxy-group': group.statefulSet.metadata.name,
  });
  t.match(group.all('Role')[0].rules, { length: 1, 0: { resourceNames: { length: 3, 2: SITE } } });
  t.same(group.serveConfig().Services[SITE_SERVICE].Web, {
    [`${SITE}:443`]: { Handlers: { '/': { Proxy: 'http://10.96.0.5:80/' } } },
  });
  t.same((await apply(group)).config().AdvertiseServices, []);
  t.match((await hear()).condition.message, 'Waiting for the certificate');

  const data = encoded({ 'tls.crt': 'certificate', 'tls.key': 'key' });
  group.secret(SITE).data = data;
  await apply(await group.settle());
  t.same((await hear()).published[0], { hostname: SITE, ip: '100.100.1.1', ports: [{ port: 443, protocol: 'TCP' }] });
  t.same(group.secret(SITE).data, data);
});

const DNS_PORTS = ['TCP', 'UDP'].map((protocol) => ({ port: 53, protocol }));
const FORWARDED = { 'svc:shop-web': { TCP: { 53: { TCPForward: '10.96.0.5:53' } } } };

t.test('a userspace group is unprivileged, forwards TCP, and names the UDP port that it leaves out', async (t) => {
  const { group, hear } = await startGroup(service({ annotations, spec: { ports: DNS_PORTS } }), { mode: 'userspace' });
  t.match(group.pod, { initContainers: undefined, securityContext: { runAsNonRoot: true } });
  t.strictSame(group.pod.containers[0].securityContext.capabilities, { drop: ['ALL'] });
  t.match(group.env, { TS_USERSPACE: 'true', TS_INGRESS_PROXIES_CONFIG_PATH: undefined });
  t.strictSame([group.serveConfig().Services, mappingsOf(group)], [FORWARDED, undefined]);
  t.equal(readiness(group).message, '2 of 2 replicas are ready.');
  t.same((await hear()).published, []);
  await apply(group);
  t.match(await hear(), {
    published: [{ ip: '100.100.1.1' }],
    condition: { reason: 'ProxyCreated', message: /userspace mode carries only TCP: 53\/UDP\. Remove .*proxy-group/ },
  });
});

t.test('a userspace group refuses a Service with no TCP port, and makes no Tailscale Service', async (t) => {
  const { hooks, hear } = await startGroup(service({ annotations, spec: { ports: DNS_PORTS.slice(1) } }), {
    mode: 'userspace',
  });
  t.match((await hear()).condition, { reason: 'ProxyInvalid', message: /only TCP: 53\/UDP/ });
  t.equal(hooks.services.size, 0);
});

t.test('a member gets the PROXY protocol in either mode, and no rule that would bypass it', async (t) => {
  const source = service({
    annotations: { ...annotations, 'tailnet-lb.dev/proxy-protocol': '2' },
    spec: { ports: DNS_PORTS },
  });
  for (const [mode, mappings] of [['userspace'], ['kernel', {}]]) {
    const { group, hear } = await startGroup(source, { mode });
    t.strictSame(group.serveConfig().Services['svc:shop-web'].TCP, {
      53: { TCPForward: '10.96.0.5:53', ProxyProtocol: 2 },
    });
    t.strictSame(mappingsOf(group), mappings);
    await apply(group);
    t.match((await hear()).condition, { reason: 'ProxyCreated', message: /PROXY protocol.*53\/UDP/ });
  }
});

t.test(
  'a switch of mode keeps devices and addresses, and serves both modes until the last pod is replaced',
  async (t) => {
    const { group, hear } = await startGroup(service({ annotations, spec: { ports: DNS_PORTS } }));
    await apply(group);
    const [{ env }, mappings, { published }] = [group, mappingsOf(group), await hear()];
    const devices = () => group.parent.status.devices.map(({ id }) => id);
    const before = devices();
    const config = () => [group.serveConfig().Services, mappingsOf(group)];
    const switchTo = (mode) => {
      group.parent.metadata.annotations = { [MODE]: mode };
      return group.settle();
    };
    const roll = (updatedReplicas, currentRevision) => {
      Object.assign(group.statefulSet.status, { updatedReplicas, currentRevision, updateRevision: 'new' });
      return apply(group);
    };

    await switchTo('userspace');
    await roll(1, 'old');
    t.strictSame([group.env.TS_USERSPACE, ...config()], ['true', FORWARDED, mappings]);
    await roll(2, 'new');
    t.strictSame(config(), [FORWARDED, undefined]);
    await roll(1, 'old');
    t.strictSame(config(), [FORWARDED, undefined], 'another rollout is no switch');

    await switchTo('user-space');
    t.match(readiness(group), { reason: 'ProxyGroupInvalid', message: /one of userspace, kernel/ });
    t.equal(group.env.TS_USERSPACE, 'true', 'a typo changes no pod');

    await switchTo('');
    await roll(1, 'new');
    t.strictSame(config(), [FORWARDED, mappings]);
    await roll(2, 'new');
    t.strictSame([group.env, ...config()], [env, {}, mappings]);
    t.strictSame([devices(), (await hear()).published], [before, published]);
  },
);

t.test(
  'a port that a replica still serves as HTTPS is not given to a Service, which would stop them all',
  async (t) => {
    const { hooks, group } = await startGroup(undefined, { mode: 'userspace' });
    group.writeState(1, {
      '_current-profile': 'profile-1',
      _serve_1: JSON.stringify({ Services: { 'svc:shop-web': { TCP: { 443: { HTTPS: true } } } } }),
    });
    group.related = [await exposureOf(hooks, service({ annotations, spec: { ports: [{ port: 443 }] } }))];
    t.strictSame((await group.settle()).serveConfig().Services, {});
    t.match(group.all('PoolAddress')[0].spec.message, /drop the ports/);
    t.ok((await apply(group)).serveConfig().Services['svc:shop-web'].TCP[443].TCPForward);
  },
);

t.test('the other types say that they have no choice of mode', async (t) => {
  for (const type of ['egress', 'kube-apiserver']) {
    const group = await new Parent(startWithApi(), proxyGroup({ type, mode: 'userspace' })).settle();
    t.match(group.parent.status.conditions.at(-1).message, `${MODE} has no effect on a group of type ${type}`);
  }
});

t.test('a renewal restarts the pods once, and a first certificate does not', NEEDS_OPENSSL, async (t) => {
  const certificate = readFileSync(writeCertificate(t.testdir()).cert);
  const issued = Date.parse(new X509Certificate(certificate).validFrom);
  for (const [secretAgeInDays, restarts] of [
    [0, 0],
    [60, 1],
  ]) {
    const { hooks, group } = await startGroup(ingress({ annotations }));
    const templates = new Set([JSON.stringify(group.statefulSet.spec.template)]);
    const secret = group.secret(SITE);
    secret.data = encoded({ 'tls.crt': certificate, 'tls.key': 'key' });
    secret.metadata.creationTimestamp = new Date(issued - secretAgeInDays * 86_400_000).toISOString();
    for (const day of [0, 9, 10, 25]) {
      hooks.clock.advance((issued - hooks.clock.now()) / 1000 + day * 86_400);
      templates.add(JSON.stringify((await group.settle()).statefulSet.spec.template));
    }
    t.equal(templates.size - 1, restarts);
  }
});

t.test("a sync that sees the first Secrets and not their status keeps the keys' record", async (t) => {
  const { parent, children } = await new Parent(startWithApi(), proxyGroup()).step();
  const kube = testKube({ '/api/v1/namespaces/proxygroups/edge': parent });
  const stale = Object.assign(new Parent(startWithApi({ kube }), proxyGroup()), { children });
  t.equal(parent.status.keys.length, 2);
  t.same((await stale.step()).parent.status.keys, parent.status.keys);
});
