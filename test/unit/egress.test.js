// What an egress Service is told, and what the nameserver serves. Packets are the cluster tests' business.
import t from 'tap';
import { checkStubDomain } from '#hooks/cli/doctor/dns.js';
import { exactly } from './support/exactly.js';
import { startHooks, testKube } from './support/hooks.js';
import {
  annotationBytes,
  clusterScoped,
  conditionOf,
  EXPOSE,
  groups,
  MAX_CHILD_BYTES,
  PLAIN,
  service,
} from './support/objects.js';
import { copiesOf, expose, Exposed, exposureOf, Parent, running } from './support/reconcile.js';

const hooks = startHooks();
const [FQDN, IP] = ['tailscale.com/tailnet-fqdn', 'tailscale.com/tailnet-ip'];
const NAS = { [FQDN]: 'nas.example.ts.net' };
const ALIAS = 'ts-web-5c001c06.shop.svc.cluster.local';
const selecting = (annotations = NAS, spec, metadata) =>
  service({
    annotations,
    spec: { ...PLAIN, selector: { 'tailnet-lb.dev/egress': metadata?.name ?? 'web' }, ...spec },
    ...metadata,
  });
const external = (annotations, spec) =>
  service({
    annotations: { ...NAS, ...annotations },
    spec: { ...PLAIN, type: 'ExternalName', externalName: 'placeholder', ...spec },
  });
const BESIDE = { 'tailnet-lb.dev/placement': 'source' };

t.test('a target is read as people type it', async (t) => {
  const cases = [
    [{ [FQDN]: ' NAS.Example.ts.net.\n' }, 'nas.example.ts.net'],
    [{ [FQDN]: 'db.headscale.internal' }, 'db.headscale.internal'],
    [{ [FQDN]: '100.64.0.9' }, '100.64.0.9'],
    [{ [IP]: '[FD7A:115c:a1e0:0::09]' }, 'fd7a:115c:a1e0::9'],
    [{ 'tailscale.com/ts-tailnet-target-ip': '10.0.0.1', [IP]: '10.0.0.1' }, '10.0.0.1'],
  ];
  for (const [annotations, host] of cases)
    t.equal((await exposureOf(hooks, selecting(annotations))).spec.egress.host, host);
  const refused = [
    [selecting({ [FQDN]: 'nas' }), /whole MagicDNS name/],
    [selecting({ [FQDN]: '100.64.0.300' }), /whole MagicDNS name/],
    [selecting({ [FQDN]: 'a.ts.net\n. A 1.2.3.4' }), /whole MagicDNS name/],
    [selecting({ [IP]: '10.0.0.0/8' }), /one IP address, with no prefix length/],
    [selecting({ ...NAS, [IP]: '10.0.0.1' }), /exclude each other/],
    [selecting(NAS, { selector: { app: 'web' } }), /the one selector tailnet-lb.dev\/egress: web/],
    [selecting(NAS, { type: 'NodePort' }), /must have the type ExternalName, or/],
    [
      selecting(NAS, { ports: [{ port: 53, protocol: 'UDP' }] }),
      /No port can be forwarded.*ExternalName carries every port/,
    ],
    [external({ 'tailscale.com/proxy-group': 'out' }, { ports: [] }), /must list its TCP and UDP ports/],
  ];
  for (const [source, message] of refused) {
    const exposed = await expose(hooks, source);
    t.match(
      [exposed.condition, exposed.statefulSet],
      [{ reason: 'ProxyInvalid', message }, undefined],
      String(message),
    );
  }
  t.match((await expose(hooks, selecting({ ...NAS, ...EXPOSE }))).condition.message, /tailnet-fqdn has no effect/);
});

t.test('a proxy that its Service selects is unprivileged, and publishes no address', async (t) => {
  const kube = testKube();
  const exposed = await running(startHooks({ kube, env: { PUBLISH_EXTERNAL_IPS: 'true' } }), selecting());
  t.match(exposed.condition, { status: 'True', message: 'Forwarding to nas.example.ts.net.' });
  t.same([exposed.published, kube.writes.filter(({ path }) => path.includes('/services'))], [[], []]);
  t.equal(exposed.statefulSet.spec.template.metadata.labels['tailnet-lb.dev/egress'], 'web');
  t.equal(exposed.pod.containers[0].env.find(({ name }) => name === 'GOMEMLIMIT').value, '256MiB');
  t.same(
    [exposed.pod.initContainers, exposed.pod.containers.map(({ securityContext }) => securityContext.capabilities.add)],
    [undefined, [undefined, undefined]],
  );
  t.match(exposed.config(0, 'dialer.json'), {
    way: 'relay',
    targets: exactly([{ ports: exactly([{ matchPort: 8080, targetPort: 8080 }]) }]),
  });

  exposed.setPods(1, 0);
  t.match((await exposed.settle()).condition, { status: 'False', message: /find nas.example.ts.net/ });
  exposed.hooks.clock.advance(120);
  kube.objects[`/api/v1/namespaces/shop/pods/${exposed.statefulSet.metadata.name}-0`] = { metadata: { name: 'pod' } };
  t.match((await exposed.settle()).condition.message, /^nas.example.ts.net is not on the tailnet/);
});

t.test('externalName is written once the proxy forwards, unless it is right or that is off', async (t) => {
  async function patchesOf(externalName, env) {
    const kube = testKube();
    const exposed = await expose(startHooks({ kube, env }), external(BESIDE, { externalName }));
    const patches = () => kube.writes.filter(({ path }) => path.includes('/services')).map(({ body }) => body.spec);
    t.same(patches(), []);
    await exposed.logIn();
    return [patches()[0], exposed.condition.status, exposed.condition.message.includes(ALIAS)];
  }
  t.same(await patchesOf('placeholder'), [{ externalName: ALIAS }, 'False', true]);
  t.same(await patchesOf('placeholder', { WRITE_EXTERNAL_NAMES: 'false' }), [undefined, 'False', true]);
  for (const right of [ALIAS, `${ALIAS}.`]) t.same(await patchesOf(right), [undefined, 'True', false]);
});

t.test('an ExternalName that a policy refuses is told of a fix that works for it', async (t) => {
  const under = async (env, source) => (await expose(startHooks({ env }), source)).condition.message;
  const [noKernel, noPlace] = [{ KERNEL_MODE_NAMESPACES: '-' }, { OPERATOR_PLACEMENT_NAMESPACES: '-' }];
  t.match(await under(noKernel, external()), 'Use an egress with a selector');
  t.notMatch(await under(noKernel, selecting()), 'may not');
  t.match(await under(noPlace, external()), 'Set tailnet-lb.dev/placement to source');
  t.notMatch(await under(noPlace, external(BESIDE)), 'may not');
});

t.test('ALLOWED_EGRESS limits namespaces and targets', async (t) => {
  const limited = startHooks({
    env: { ALLOWED_EGRESS: 'shop = *.db.ts.net, shop=10.0.0.0/8, sh*=FD7A:0::1, shop=1*, ops=*' },
  });
  const cases = {
    'a.db.ts.net': true,
    'axdb.ts.net': false,
    '10.1.2.3': true,
    '11.1.2.3': false,
    '::ffff:11.1.2.3': false,
    'fd7a::1': true,
  };
  for (const [host, allowed] of Object.entries(cases))
    t.equal(
      !/ALLOWED_EGRESS/.test((await expose(limited, selecting({ [FQDN]: host }))).condition.message),
      allowed,
      host,
    );
  const exposed = await running(limited, service({ annotations: { 'tailnet-lb.dev/mode': 'kernel' } }));
  await exposed.edit(external(BESIDE));
  t.match(
    [exposed.condition.message, exposed.pod.containers],
    [/ALLOWED_EGRESS/, { length: 1 }],
    'nor by way of a proxy that was valid',
  );
  const confined = startHooks({ env: { SOURCE_PLACEMENT_NAMESPACES: '-' } });
  t.match((await expose(confined, selecting())).condition.message, /Make the Service an ExternalName/);
});

t.test('a group takes only its own type, and a full one fits its annotations', async (t) => {
  const joining = { 'tailscale.com/proxy-group': 'out' };
  const group = await new Parent(hooks, clusterScoped('ProxyGroup', 'out', { type: 'egress' }), [
    await exposureOf(hooks, service({ annotations: joining })),
  ]).logIn();
  t.match(group.all('PoolAddress'), exactly([{ spec: { reason: 'ProxyInvalid', message: /not of type ingress/ } }]));

  const host = `${'n'.repeat(60)}.${'n'.repeat(60)}.ts.net`;
  const ports = [65001, 65002].map((port) => ({ port }));
  const related = groups(copiesOf(await exposureOf(hooks, external({ ...joining, [FQDN]: host }, { ports })), 501));
  const own = group.children.filter(({ kind }) => kind === 'StatefulSet' || kind === 'Secret');
  let children = [];
  for (let syncs = 0; syncs < 2; syncs++)
    ({ children } = await hooks.sync({ parent: group.parent, children: groups([...children, ...own]), related }));
  t.equal(children.filter(({ kind }) => kind === 'Service').length, 500);
  t.match(
    children.filter(({ spec }) => spec?.reason === 'ProxyFailed'),
    { length: 1, 0: { spec: { message: /full, at 500 members/ } } },
  );
  t.ok(Math.max(...children.map(annotationBytes)) < MAX_CHILD_BYTES);
});

t.test('a member looks for a Proxy of its own only while it could have one', async (t) => {
  const kube = testKube();
  const reads = t.capture(kube, 'get', kube.get);
  const member = await expose(startHooks({ kube }), external({ 'tailscale.com/proxy-group': 'out' }));
  const kindsRead = () => reads().map(({ args }) => args[0].kind);
  t.same(kindsRead(), ['Proxy'], 'a restore may have left one');
  await member.step();
  t.same(kindsRead(), []);
  member.parent.metadata.annotations = { 'tailnet-lb.dev/proxy-news': '1' };
  await member.step();
  t.same(kindsRead(), ['Proxy'], 'one has made itself known');
});

t.test('the nameserver gives a name to whoever had it first, within the domain', async (t) => {
  const kube = testKube();
  const claimant = async (name, host, creationTimestamp) => {
    const { parent } = await running(hooks, selecting({ [FQDN]: host }, {}, { name }));
    return { ...parent, metadata: { ...parent.metadata, creationTimestamp } };
  };
  const [young, old] = [
    await claimant('young', NAS[FQDN], '2030-02-01T00:00:00Z'),
    await claimant('old', NAS[FQDN], '2030-01-01T00:00:00Z'),
  ];
  const waiting = (await new Exposed(hooks, selecting({ [FQDN]: 'unborn.example.ts.net' })).settle()).parent;
  const config = clusterScoped('DNSConfig', 'dns', { nameserver: { image: { tag: 'unstable' } } });
  const dns = await new Parent(startHooks({ kube }), config, [
    config,
    young,
    waiting,
    await claimant('far', 'www.example.com'),
  ]).settle();
  const records = () =>
    dns
      .all('ConfigMap')[0]
      .data.zone.split('\n')
      .filter((line) => line.includes('CNAME'));
  t.same(records(), ['nas.example.ts.net. CNAME young.shop.svc.cluster.local.']);
  dns.related.push(old);
  await dns.settle();
  t.match(
    [records(), kube.events().at(-1)],
    [
      { length: 1, 0: /young/ },
      { involvedObject: { name: 'old' }, message: /had that name first/ },
    ],
  );
  dns.related = [config, old];
  await dns.settle();
  t.match(records(), exactly([/CNAME old\./]));
  t.match(conditionOf(dns.parent, 'NameserverReady').message, /image has no effect/);

  const second = clusterScoped('DNSConfig', 'other', { nameserver: {} }, { creationTimestamp: '2031-01-01T00:00:00Z' });
  const { parent, children } = await new Parent(hooks, second, [config, second]).settle();
  t.same([conditionOf(parent, 'NameserverReady').reason, children], ['MultipleDNSConfigsPresent', []]);
});

t.test("doctor finds the stub domain in the cluster's DNS", async (t) => {
  const statusWith = async (data) => {
    const api = { get: async (_, { name }) => (name === 'coredns' && data ? { data } : undefined) };
    const exposures = [{ status: { record: { name: 'nas.example.ts.net' } } }];
    return (await checkStubDomain(api, [{ status: { nameserver: { ip: '10.96.0.53' } } }], exposures))[0].status;
  };
  const usual = '.:53 {\n  kubernetes cluster.local {\n    pods insecure\n  }\n  forward . /etc/resolv.conf\n}\n';
  const cases = [
    [{ Corefile: `${usual}ts.net:53 {\r\n  forward . 10.96.0.53\r\n}` }, 'ok'],
    [{ Corefile: `.:53 {\n  forward Example.ts.net. 10.96.0.53:53\n}` }, 'ok'],
    [{ stubDomains: '{"ts.net": ["10.96.0.53"]}' }, 'ok'],
    [{ Corefile: usual }, 'problem'],
    [{ Corefile: 'ts.net {\n  # forward . 10.96.0.53\n  forward . 10.96.0.5\n}' }, 'problem'],
    [{ Corefile: 'other.ts.net {\n  forward . 10.96.0.53\n}' }, 'problem'],
    [undefined, 'warning'],
  ];
  for (const [data, status] of cases) t.equal(await statusWith(data), status, JSON.stringify(data));
});
