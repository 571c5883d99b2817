// Proxies on further tailnets. The simulation's scenario `tailnets` and cluster/tailnets.test.js follow whole life cycles.
import t from 'tap';
import { startHooks, testKube } from './support/hooks.js';
import { clusterScoped, conditionOf, encoded, groups, service } from './support/objects.js';
import { expose, Exposed, Parent } from './support/reconcile.js';
import { MACHINE_KEY, startWithApi } from './support/tailscale-api.js';

const CHOICE = 'tailnet-lb.dev/tailnet';
const SERVER = 'https://partners.example';
const SECRET_PATH = '/api/v1/namespaces/tailscale/secrets/partners';
const OAUTH = { client_id: 'partner', client_secret: 'partner-secret' };
const tailnet = (spec) =>
  clusterScoped('Tailnet', 'partners', { loginUrl: SERVER, credentials: { secretName: 'partners' }, ...spec });
const choosing = (name, more) => service({ annotations: { [CHOICE]: name, ...more } });
const secret = (data, labels) => ({ metadata: { name: 'partners', labels }, data: encoded(data) });

/** Both tailnets answer from one API, and `hosts` tells which was called. */
function start({ env, data = OAUTH, spec, isSlow = () => false } = {}) {
  const kube = testKube({ '/api/v1/namespaces/tailnets/partners': tailnet(spec), [SECRET_PATH]: secret(data) });
  const audiences = [];
  kube.createToken = async (_account, asked) => audiences.push(...asked) && 'id-token';
  const [api, sent] = [startWithApi(), []];
  async function fetch(url, options) {
    sent.push({ host: new URL(url).host, path: url.replace(/^.*\/api/, ''), body: options.body });
    await isSlow(url);
    return api.fetch(url, options);
  }
  const hooks = startHooks({ env: { ALLOWED_TAILNETS: 'shop=partners', ...env }, files: api.files, fetch, kube });
  const hosts = () => [...new Set(sent.splice(0).map(({ host }) => host))];
  return { hooks, kube, sent, hosts, audiences, api };
}

const joined = (hooks, source) => new Exposed(hooks, source).logIn(() => MACHINE_KEY);
const readiness = async (hooks, object = tailnet()) =>
  conditionOf(await hooks.sync({ parent: object }), 'TailnetReady');

t.test("a proxy gets its key from its Tailnet, and that Tailnet's control server", async (t) => {
  const { hooks, hosts } = start();
  const web = await joined(hooks, choosing(' Partners '));
  t.same([hosts(), web.config().ServerURL, web.condition.reason], [['partners.example'], SERVER, 'ProxyCreated']);
  t.equal(web.parent.status.tailnet, 'partners');
  t.equal(web.stateSecret().metadata.annotations[CHOICE], 'partners');
});

t.test("nothing starts on a Tailnet that is not allowed, is missing, or is not the pool's", async (t) => {
  const cases = [
    [{ ALLOWED_TAILNETS: '' }, choosing('partners'), /add shop=partners to ALLOWED_TAILNETS/],
    [{ ALLOWED_TAILNETS: 'blog=*' }, choosing('partners'), /may not use Tailnet partners/],
    [{ ALLOWED_TAILNETS: '*=*' }, choosing('partner'), /Tailnet partner does not exist/],
    [{}, choosing('two words'), /must be the name of/],
    [{}, choosing('partners', { 'tailscale.com/proxy-group': 'edge' }), /is on the pool's tailnet/],
    [
      { BESIDE_OFFICIAL: 'true', OPERATOR_LOAD_BALANCER_CLASS: 'tailnet-lb' },
      service({ annotations: { [CHOICE]: 'partners' }, spec: { loadBalancerClass: 'tailnet-lb' } }),
      /every Tailnet belongs to that operator/,
    ],
  ];
  for (const [env, source, message] of cases) {
    const { hooks, hosts } = start({ env });
    const web = await expose(hooks, source);
    t.match(conditionOf(web.parent).message, message);
    t.same([web.children, hosts()], [[], []]);
  }
});

t.test('an edit of the annotation moves no device, and opens no new port to the old tailnet', async (t) => {
  for (const [before, after] of [
    [undefined, 'partners'],
    ['partners', undefined],
  ]) {
    const { hooks, sent } = start();
    const web = await joined(hooks, choosing(before));
    const [config, ports] = [
      web.config(),
      [
        { name: 'a', port: 80 },
        { name: 'b', port: 22 },
      ],
    ];
    sent.length = 0;
    await web.edit(service({ annotations: { [CHOICE]: after }, spec: { ports } }));
    t.match(web.condition, { reason: 'ProxyInvalid', message: /The devices stay on/ });
    t.same([web.config(), Object.keys(web.serveConfig().TCP), sent], [config, ['80'], []]);
  }
});

t.test('after a restore, the Secrets say which tailnet a proxy is on, and the policy applies to that', async (t) => {
  const web = await joined(start().hooks, choosing('partners'));
  for (const [ALLOWED_TAILNETS, message, replicas] of [
    ['shop=partners', /The devices stay on Tailnet partners/, 1],
    ['-', /may not use Tailnet partners/, 0],
  ]) {
    const { hooks, hosts } = start({ env: { ALLOWED_TAILNETS } });
    const restored = await Object.assign(new Exposed(hooks, service()), {
      children: structuredClone(web.children),
    }).settle();
    t.match(restored.condition.message, message);
    t.same([restored.statefulSet.spec.replicas, restored.config().ServerURL], [replicas, SERVER]);
    t.notOk(hosts().includes('api.tailscale.com'));
  }
});

t.test('a proxy keeps its control server while its Tailnet is gone', async (t) => {
  const { hooks, kube } = start();
  const web = await joined(hooks, choosing('partners'));
  delete kube.objects['/api/v1/namespaces/tailnets/partners'];
  hooks.clock.advance(5);
  await web.settle();
  t.match(web.condition.message, /Tailnet partners does not exist/);
  t.same([web.statefulSet.spec.replicas, web.config().ServerURL, web.published.length], [1, SERVER, 1]);
});

t.test("a Tailnet's condition names what is wrong with its spec or its Secret", async (t) => {
  const cases = [
    [{}, OAUTH, 'TailnetValid', /accepts/],
    [{}, { client_id: '\ufeffpartner\r\n', client_secret: 'partner-secret\n' }, 'TailnetValid', /accepts/],
    [{}, { client_id: 'partner' }, 'InvalidSecret', /needs client_id with client_secret or audience/],
    [
      {},
      { client_id: 'a b', client_secret: 'c' },
      'InvalidSecret',
      /Key client_id of Secret tailscale\/partners must hold one/,
    ],
    [{ loginUrl: '' }, { 'api-key': 'key' }, 'InvalidSecret', /Set spec.loginUrl/],
    [{ loginUrl: 'partners.example' }, OAUTH, 'TailnetInvalid', /spec.loginUrl is "partners.example"/],
    [{ credentials: { secretName: 'shop/partners' } }, OAUTH, 'TailnetInvalid', /with no namespace/],
    [{ credentials: { secretName: 'other' } }, OAUTH, 'InvalidSecret', /tailscale\/other does not exist/],
  ];
  for (const [spec, data, reason, message] of cases)
    t.match(await readiness(start({ spec, data }).hooks, tailnet(spec)), { reason, message });
});

t.test("a changed Secret is used at once, and a proxy's Secret or another namespace's never", async (t) => {
  const { hooks, kube, sent, audiences } = start();
  await readiness(hooks);
  kube.objects[SECRET_PATH] = secret({ ...OAUTH, audience: 'api.example/partner' });
  sent.length = 0;
  t.equal((await readiness(hooks)).status, 'True');
  t.match([audiences, sent[0]], [['api.example/partner'], { path: /token-exchange/, body: /jwt=id-token/ }]);

  kube.objects[SECRET_PATH] = secret(OAUTH, { 'tailnet-lb.dev/proxy': 'ts-web' });
  t.match(await readiness(hooks), { reason: 'InvalidSecret', message: /belongs to a proxy/ });
  delete kube.objects[SECRET_PATH];
  const related = groups([
    { apiVersion: 'v1', kind: 'Secret', ...secret(OAUTH), metadata: { name: 'partners', namespace: 'shop' } },
  ]);
  t.match(conditionOf(await hooks.sync({ parent: tailnet(), related }), 'TailnetReady').message, /does not exist/);
});

t.test('its deletion waits for its users and for its abandoned devices', async (t) => {
  const { hooks, kube } = start();
  const web = await joined(hooks, choosing('partners'));
  const [exposures, abandoned] = ['exposures', 'tailscale/configmaps/tailnet-lb-abandoned-devices'].map(
    (path) => `/api/v1/namespaces/${path}`,
  );
  kube.objects[exposures] = { items: [web.parent] };
  kube.objects[abandoned] = { data: { key: JSON.stringify({ id: 'node9', tailnet: 'partners' }) } };
  const doomed = new Parent(hooks, tailnet());
  doomed.markDeleted();
  hooks.clock.advance(10);
  const outcome = async () => (await doomed.step()).reply.finalized || doomed.parent.status.conditions[0].message;
  t.match(await outcome(), /waits for the objects that use it: Exposure shop\/service-web/);
  delete kube.objects[exposures];
  t.match(await outcome(), /waits for its abandoned devices/);
  kube.objects[abandoned].data.key = JSON.stringify({ id: 'node9' });
  t.equal(await outcome(), true);
});

t.test('a slow tailnet holds only two syncs, and delays no other tailnet', async (t) => {
  const waiting = [];
  let isSlow = () => false;
  const { hooks, kube } = start({ isSlow: (url) => url.startsWith(SERVER) && isSlow() });
  kube.objects['/api/v1/namespaces/tailnets'] = { items: [tailnet()] };
  await hooks.watchDevices();
  const named = async (name, choice) => new Exposed(hooks, service({ name, annotations: { [CHOICE]: choice } })).step();
  isSlow = () => hooks.clock.advance(3);
  await (await named('first', 'partners')).step();

  isSlow = () => new Promise((resolve) => waiting.push(resolve));
  const syncs = ['a', 'b', 'c', 'd'].map((name) => named(name, 'partners'));
  for (const { parent } of await Promise.all(syncs.slice(2)))
    t.match(conditionOf(parent).message, /control plane of Tailnet partners is slow/);
  t.ok((await (await named('other', undefined)).step()).config().AuthKey, 'the other tailnet mints meanwhile');
  t.equal(waiting.length, 2);
  for (const resolve of waiting) resolve();
  for (const source of await Promise.all(syncs.slice(0, 2))) t.ok(source.config().AuthKey);
});

t.test('a device that left before the watch began has its parent synced, once', async (t) => {
  const { hooks, kube } = start();
  const { parent } = await joined(hooks, choosing(undefined));
  parent.status.devices[0].id = 'nGone';
  kube.objects['/api/v1/namespaces/exposures'] = { items: [parent] };
  const patched = t.capture(kube, 'patch', async () => ({}));
  await hooks.watchDevices();
  await hooks.watchDevices();
  t.same(
    patched().map(({ args: [, { name }] }) => name),
    [parent.metadata.name],
  );
});

t.test("a group's Tailscale Service has a name on its own tailnet only", async (t) => {
  const { hooks, sent } = start();
  const member = await expose(hooks, service({ annotations: { 'tailscale.com/proxy-group': 'edge' } }));
  const spec = { type: 'ingress', tailnet: 'partners' };
  const group = await new Parent(hooks, clusterScoped('ProxyGroup', 'edge', spec), [member.parent]).logIn(
    () => MACHINE_KEY,
  );
  t.same(
    group.all('PoolAddress').map(({ metadata }) => metadata.name),
    ['svc.shop-web.partners'],
  );
  t.ok(sent.some(({ host, path }) => host === 'partners.example' && path.endsWith('svc:shop-web')));
  member.related = group.all('PoolAddress');
  t.equal((await member.settle()).parent.status.tailnet, 'partners');
});
