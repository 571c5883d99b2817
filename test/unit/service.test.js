// Which Services are ours, and what they are told.
import t from 'tap';
import { exactly } from './support/exactly.js';
import { startHooks, testKube } from './support/hooks.js';
import { backend, CLUSTER_IP, EXPOSE, ingress, PLAIN, service } from './support/objects.js';
import { expose, Exposed, exposureOf, running } from './support/reconcile.js';

const hooks = startHooks();
const UNTOUCHED = { status: null, attachments: [] };
const ADDRESS = { hostname: 'shop-web.example.ts.net', ip: '100.64.0.1', ipMode: 'Proxy' };
const THEIRS = { type: 'example.com/Healthy', status: 'True', reason: 'Fine', message: '' };
const classless = service({ spec: { loadBalancerClass: undefined } });
const otherClass = { loadBalancerClass: 'example.com/other' };
const annotated = service({ annotations: EXPOSE, spec: PLAIN });
const asking = (annotations, spec) => service({ annotations, spec });

t.test('which Services are ours', async (t) => {
  const byDefault = { OPERATOR_DEFAULT_LOAD_BALANCER: 'true' };
  const renamed = { OPERATOR_LOAD_BALANCER_CLASS: 'example.com/other' };
  const cases = [
    ['our class', service(), {}, true],
    ['annotated ClusterIP', annotated, {}, true],
    ['annotated NodePort', asking(EXPOSE, { ...PLAIN, type: 'NodePort' }), {}, true],
    ['annotated, of another class', asking(EXPOSE, otherClass), {}, true],
    ['no class, as the default', classless, byDefault, true],
    ['the configured class', service({ spec: otherClass }), renamed, true],
    ['the usual class, when another is configured', service(), renamed, false],
    ['no class', classless, {}, false],
    ['another class, as the default', service({ spec: otherClass }), byDefault, false],
    ['ClusterIP, as the default', backend('web'), byDefault, false],
    ['annotated false', asking({ 'tailscale.com/expose': 'false' }, PLAIN), {}, false],
    ['only a bad hostname', asking({ 'tailscale.com/hostname': '!' }, PLAIN), {}, false],
  ];
  for (const [name, object, env, ours] of cases) {
    const reply = await startHooks({ env }).decorate({ object });
    if (ours)
      t.match(reply, { attachments: exactly([{ kind: 'Exposure' }]), status: { conditions: exactly([{}]) } }, name);
    else t.strictSame(reply, UNTOUCHED, name);
  }
});

t.test("other controllers' Services are never written", async (t) => {
  const kube = testKube();
  const hooks = startHooks({ kube, env: { PUBLISH_EXTERNAL_IPS: 'true' } });
  const loadBalancer = { ingress: [{ ip: '192.0.2.7' }] };
  const conditions = [{ type: 'TailscaleProxyReady', status: 'True' }];
  const official = service({ finalizers: ['tailscale.com/finalizer'], spec: PLAIN });
  for (const object of [service({ spec: otherClass }), official]) {
    t.strictSame(await hooks.decorate({ object: { ...object, status: { loadBalancer, conditions } } }), UNTOUCHED);
  }
  t.same(kube.writes, []);
  const shared = await running(startHooks(), { ...asking(EXPOSE, otherClass), status: { loadBalancer } });
  t.same(shared.source.status.loadBalancer, loadBalancer, 'an annotated one keeps its address');
  t.match(shared.condition.message, ADDRESS.ip);
});

t.test('status goes from pending to the address, and keeps other conditions', async (t) => {
  const hooks = startHooks();
  const web = await expose(hooks, { ...service(), status: { conditions: [THEIRS] } });
  t.match(web.condition, { status: 'False', reason: 'ProxyPending' });
  t.same(web.published, []);
  hooks.clock.advance(10);
  await web.logIn();
  t.same(web.published, [ADDRESS]);
  const ready = { status: 'True', reason: 'ProxyCreated', lastTransitionTime: '2030-01-01T00:00:10Z' };
  t.match(web.source.status.conditions, exactly([THEIRS, { ...ready, message: ADDRESS.ip }]));
  t.same([web.reply.resyncAfterSeconds, web.decoration.resyncAfterSeconds], [undefined, undefined], 'no polling');

  const before = web.state;
  hooks.clock.advance(86_400);
  t.strictSame((await web.step()).state, before, 'time alone changes nothing');
});

t.test('the name that the tailnet granted is published, and explained', async (t) => {
  const web = new Exposed(hooks, asking({ 'tailscale.com/hostname': 'shop' }));
  await web.logIn(() => ({ device_fqdn: 'shop-1.example.ts.net.' }));
  t.equal(web.config().Hostname, 'shop');
  t.equal(web.published[0].hostname, 'shop-1.example.ts.net');
  t.match(web.condition.message, 'shop-1 instead of shop');
});

t.test('class to annotation and back changes no child', async (t) => {
  const web = await running(hooks, service());
  const children = structuredClone(web.children);
  // The API server clears the addresses when the type changes.
  web.source.status.loadBalancer = {};
  t.same((await web.edit(annotated)).children, children);
  t.same(web.published, []);
  t.match(web.condition, { reason: 'ProxyCreated', message: ADDRESS.ip });
  t.same((await web.edit(service())).children, children);
  t.same(web.published, [ADDRESS]);
});

t.test('opting out clears our status once, and tears down', async (t) => {
  const web = await running(hooks, { ...annotated, status: { conditions: [THEIRS] } });
  await web.edit(backend('web'));
  t.same(web.source.status, { loadBalancer: {}, conditions: [THEIRS] });
  t.strictSame(web.decoration, UNTOUCHED);
  t.equal(web.statefulSet.spec.replicas, 0);
});

t.test('a changed setting or a mistyped annotation releases nothing', async (t) => {
  const cases = [
    [service(), {}, { OPERATOR_LOAD_BALANCER_CLASS: 'tailscael' }],
    [classless, { OPERATOR_DEFAULT_LOAD_BALANCER: 'true' }, {}],
    [ingress(), {}, { OPERATOR_INGRESS_CLASS_NAME: 'tailscael' }],
    [service(), {}, { PROXY_DEFAULT_POOL: 'main' }],
  ];
  for (const [source, before, after] of cases) {
    const exposed = await running(startHooks({ env: before }), source, [backend('web')]);
    const { state } = exposed;
    exposed.hooks = startHooks({ env: after });
    t.strictSame((await exposed.settle()).state, state, JSON.stringify([before, after]));
  }
  const web = await running(hooks, annotated);
  await web.edit(asking({ 'tailscale.com/expose': 'ture' }, PLAIN));
  t.same([web.condition.reason, web.statefulSet.spec.replicas], ['ProxyInvalid', 1]);
});

t.test('a bad edit keeps the last good settings, with fresh targets', async (t) => {
  const web = await running(hooks, asking({ 'tailscale.com/hostname': 'good', 'tailnet-lb.dev/replicas': '2' }));
  const bad = asking({ 'tailscale.com/hostname': 'b_d' }, { clusterIP: '10.96.0.9', ports: [{ port: 81 }] });
  const check = (when) => {
    t.match(web.condition, { reason: 'ProxyInvalid', message: /hostname is "b_d".*last valid settings/ }, when);
    t.same([web.config().Hostname, web.statefulSet.spec.replicas, web.published.length], ['good', 2, 2]);
    t.same(web.serveConfig(), { TCP: { 81: { TCPForward: '10.96.0.9:81' } } });
  };
  await web.edit(bad);
  check('after the edit');
  web.parent = undefined;
  await web.settle();
  check('with a new Exposure, as after a restore');
});

t.test('a bad edit that also changes the mode does not stop a proxy whose Exposure is new', async (t) => {
  const mode = (value, more) => ({ 'tailnet-lb.dev/mode': value, ...more });
  const udp = { ports: [{ port: 53, protocol: 'UDP' }] };
  const cases = [
    [asking(mode('kernel'), udp), asking(mode('kernal'), udp)],
    [service(), asking(mode('kernel', { 'tailscale.com/tags': 'bad' }))],
  ];
  for (const [good, bad] of cases) {
    const web = await running(hooks, good);
    const { children, reply, request } = web;
    t.same((await hooks.sync({ ...request, parent: bad })).children, reply.children, 'as parent');
    web.parent = undefined;
    t.same((await web.edit(bad)).children, children, 'after a restore');
  }
});

t.test('an Exposure that lost its Service stops forwarding and keeps its device', async (t) => {
  const { request, children } = await running(hooks, service());
  delete request.parent.metadata.ownerReferences;
  const reply = await hooks.sync(request);
  t.equal(reply.children.length, children.length);
  t.equal(atob(reply.children.find(({ data }) => data).data['serve-config']), '{}');
  t.match(reply.status, { addresses: undefined, conditions: exactly([{ message: /lost its Service/ }]) });
});

t.test('an Exposure that never appears is asked for again, and then explained', async (t) => {
  const hooks = startHooks();
  const first = await hooks.decorate({ object: service() });
  t.ok(first.resyncAfterSeconds <= 5);
  hooks.clock.advance(60);
  const { status } = await hooks.decorate({ object: { ...service(), status: first.status } });
  t.match(status.conditions[0].message, /describe exposure service-web/);
});

t.test('a new Service is written to only once it serves, has a problem, or is slow', async (t) => {
  const start = (options) => startHooks({ kube: testKube(), ...options });
  const hooks = start();
  const web = await expose(hooks, service());
  t.equal(web.source.status, undefined);
  t.equal(web.decoration.resyncAfterSeconds, 90);
  hooks.clock.advance(90);
  t.match((await web.settle()).condition, { status: 'False', reason: 'ProxyFailed' }, 'this cluster starts no pod');

  t.equal((await running(start(), service())).condition.status, 'True');
  t.match((await expose(start({ files: {} }), service())).condition.message, /no tailnet credentials/);

  const blocked = start();
  blocked.clock.advance(30);
  t.match((await blocked.decorate({ object: service() })).status.conditions[0], { reason: 'ProxyPending' });
});

t.test('policy', async (t) => {
  const tagged = asking({ 'tailscale.com/tags': 'tag:web-1' });
  const kernel = asking({ 'tailnet-lb.dev/mode': 'kernel' });
  const funnel = ingress({ annotations: { 'tailscale.com/funnel': 'true' } });
  const cases = [
    ['ALLOWED_NAMESPACES', service(), ['shop', 'a,sh*'], ['sho', 'shop-*', '-']],
    ['ALLOWED_NAMESPACES', ingress(), ['shop'], ['other']],
    ['ALLOWED_TAGS', tagged, ['shop=tag:web-1', '*=tag:web-*'], ['other=tag:*', 'shop=tag:web', '-']],
    ['ALLOWED_TAGS', service(), ['-'], []],
    ['KERNEL_MODE_NAMESPACES', kernel, ['shop'], ['other']],
    ['FUNNEL_NAMESPACES', funnel, ['shop'], ['other', '-']],
  ];
  for (const [setting, source, allowing, refusing] of cases) {
    const under = (value) => expose(startHooks({ env: { [setting]: value } }), source, [backend('web')]);
    for (const value of allowing) t.ok((await under(value)).statefulSet, `${setting}=${value} allows`);
    for (const value of refusing) {
      const { condition, children } = await under(value);
      t.match(condition, { reason: 'ProxyInvalid', message: setting }, `${setting}=${value} refuses`);
      t.same(children, []);
    }
  }

  const web = await running(hooks, service());
  web.hooks = startHooks({ env: { ALLOWED_NAMESPACES: 'other' } });
  await web.settle();
  t.same([web.statefulSet.spec.replicas, web.published], [0, []], 'a new ban stops a running proxy');
  t.ok(web.stateSecret().data.device_id, 'and keeps its identity');
});

t.test('the default pool takes Services that ask for nothing else', async (t) => {
  const hooks = startHooks({ env: { PROXY_DEFAULT_POOL: 'main' } });
  const cases = [
    [service(), 'main'],
    [asking({ 'tailnet-lb.dev/pool': 'other' }), 'other'],
    [asking({ 'tailscale.com/proxy-group': 'edge' }), 'edge'],
    [asking({ 'tailnet-lb.dev/pool': 'none' }), undefined],
    [asking({ 'tailscale.com/hostname': 'own' }), undefined],
    [asking(EXPOSE, { ...PLAIN, clusterIP: 'None' }), undefined],
    [asking({}, { clusterIP: 'fd00::5' }), undefined],
    [ingress(), undefined],
  ];
  for (const [source, pool] of cases) t.equal((await exposureOf(hooks, source)).spec.options.pool?.name, pool);
});

t.test('each kind of Service is forwarded to the right place', async (t) => {
  const dual = { clusterIPs: [CLUSTER_IP, 'fd00::5'] };
  const [v4, v6] = ['100.64.0.1', 'fd7a:115c:a1e0::1'];
  const cases = [
    [{}, `${CLUSTER_IP}:80`, [v4]],
    [{ clusterIP: 'fd00::5' }, '[fd00::5]:80', [v6]],
    [dual, `${CLUSTER_IP}:80`, [v4, v6]],
    [{ ...PLAIN, clusterIP: 'None' }, 'web.shop.svc.cluster.local:8080', [v4]],
    [{ ...PLAIN, type: 'ExternalName', clusterIP: undefined, externalName: 'db.example.' }, 'db.example:80', [v4]],
  ];
  for (const [spec, TCPForward, ips] of cases) {
    const web = await running(hooks, asking(EXPOSE, spec));
    t.same(web.serveConfig(), { TCP: { 80: { TCPForward } } });
    t.same(web.parent.status.addresses[0].ips, ips);
  }
  const kernel = await running(hooks, asking({ 'tailnet-lb.dev/mode': 'kernel' }, dual));
  t.same(kernel.published, [ADDRESS], 'kernel mode forwards one family, and publishes only that');
  for (const version of [1, 2]) {
    const web = await expose(hooks, asking({ 'tailnet-lb.dev/proxy-protocol': String(version) }));
    t.equal(web.serveConfig().TCP[80].ProxyProtocol, version);
  }
});

t.test('an SCTP port is named, and the TCP port of the same number works', async (t) => {
  const ports = ['UDP', 'TCP', 'SCTP'].map((protocol) => ({ port: 53, protocol }));
  const web = await running(hooks, service());
  await web.edit(service({ spec: { ports } }));
  t.match(web.condition, { reason: 'ProxyCreated', message: /UDP: 53\/SCTP\. .*tailnet-lb.dev\/mode to kernel/ });
  t.same(web.serveConfig(), { TCP: { 53: { TCPForward: `${CLUSTER_IP}:53` } } });
});

t.test('a Service that cannot be served is told why, and what to change', async (t) => {
  const [headless, kernel] = [{ clusterIP: 'None' }, { 'tailnet-lb.dev/mode': 'kernel' }];
  const pool = { 'tailnet-lb.dev/pool': 'main' };
  const external = (externalName) => ({ type: 'ExternalName', externalName });
  const cases = [
    [{}, { ports: [{ port: 53, protocol: 'SCTP' }] }, /53\/SCTP.*kernel/],
    [{}, { ...headless, ports: [] }, /headless.*spec.ports/],
    [{}, { ...headless, ports: [{ port: 80, targetPort: 'http' }] }, /named targetPort.*Use the number/],
    [{}, { ports: Array.from({ length: 1001 }, (_, index) => ({ port: index + 1 })) }, /at most 1000 ports/],
    ...['localhost', '127.0.0.1', '0.0.0.0'].map((name) => [{}, external(name), /another host/]),
    [kernel, headless, /headless.*ClusterIP/],
    [{ ...kernel, 'tailnet-lb.dev/proxy-protocol': '2' }, {}, /PROXY protocol/],
    [pool, external('db.example'), /forwards to a ClusterIP/],
    [pool, { clusterIP: 'fd00::5' }, /only IPv4/],
    [{ ...pool, 'tailscale.com/proxy-group': 'edge' }, {}, /exclude each other/],
  ];
  for (const [annotations, spec, message] of cases) {
    const web = await expose(hooks, asking({ ...EXPOSE, ...annotations }, { ...PLAIN, ...spec }));
    t.match(web, { condition: { reason: 'ProxyInvalid', message }, statefulSet: undefined }, String(message));
  }
});

t.test('spec.externalIPs is opt-in, and only our own entries are removed', async (t) => {
  const MARK = 'tailnet-lb.dev/external-ips';
  const [ours, theirs] = [ADDRESS.ip, '192.0.2.7'];
  const web = await running(hooks, service());
  const patchFor = async (PUBLISH_EXTERNAL_IPS, mark, spec) => {
    const kube = testKube();
    web.hooks = startHooks({ kube, env: { PUBLISH_EXTERNAL_IPS } });
    web.source = service({ resourceVersion: '7', annotations: { [MARK]: mark }, spec });
    await web.decorate();
    return kube.writes[0]?.body;
  };
  const patch = (mark, externalIPs) => ({
    metadata: { resourceVersion: '7', annotations: { [MARK]: mark } },
    spec: { externalIPs },
  });
  t.equal(await patchFor('false'), undefined);
  t.same(await patchFor('true', undefined, { externalIPs: [theirs] }), patch(ours, [theirs, ours]));
  t.equal(await patchFor('true', ours, { externalIPs: [theirs, ours] }), undefined, 'settled');
  t.equal(await patchFor('true', undefined, { externalIPs: [ours] }), undefined, 'the user wrote the same address');
  t.same(await patchFor('false', ours, { externalIPs: [ours] }), patch(null, null), 'turned off');
  t.same(await patchFor('true', ours, { ...PLAIN, externalIPs: [ours, theirs] }), patch(null, [theirs]), 'released');
});
