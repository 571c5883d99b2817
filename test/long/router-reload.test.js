// Edits of one tenant's route, while another tenant's clients use the real Caddy.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, createServer, get, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { isolate, startRouter } from '../unit/support/caddy.js';
import { certificateFor, tlsSecret } from '../unit/support/certificates.js';
import { at, gateway, gatewayClass, HTTP, https, route, Site, to } from '../unit/support/gateways.js';
import { backend } from '../unit/support/objects.js';

isolate(t);

/** EDIT_SECONDS=60 gives the figure in docs/performance.md. */
const SECONDS = Number(process.env.EDIT_SECONDS ?? 12);
const EDITS_PER_SECOND = 3.4;
/** How long a client far away takes between connecting and sending its request. */
const ROUND_TRIP_MS = 150;

createServer((incoming, response) => incoming.resume().on('end', () => response.end('{}')))
  .listen(80, '127.0.0.2')
  .unref();
const edited = (number) => route('blog', [{ matches: at(`/v${number}`), backendRefs: to('web') }]);
const siteOf = (...objects) =>
  new Site().apply(
    backend('web', { clusterIP: '127.0.0.2', selector: { app: 'web' } }),
    tlsSecret('infra', 'shop', certificateFor(['shop.example.com'])),
    gatewayClass(),
    gateway({ spec: { listeners: [HTTP, https('tls', undefined, { name: 'shop' })] } }),
    route('shop', [{ matches: at('/shop'), backendRefs: to('web') }]),
    ...objects,
  );

const statusOf = (call) =>
  new Promise((resolve) => {
    call.on('error', ({ code }) => resolve(code));
    call.on('response', (response) => response.resume().on('end', () => resolve(response.statusCode)));
  });

t.test('no new connection fails while routes are edited', async (t) => {
  const site = await siteOf(edited(0));
  const router = await startRouter(t, site);
  const secrets = [];
  for (let edit = 1; edit <= SECONDS * EDITS_PER_SECOND; edit++)
    secrets.push((await site.apply(edited(edit))).secret('-router'));

  let isEditing = true;
  const repeat = async (clients, pauseMs, send) => {
    const statuses = [];
    const client = async () => {
      while (isEditing) statuses.push((await Promise.all([send().catch(String), sleep(pauseMs)]))[0]);
    };
    await Promise.all(Array.from({ length: clients }, client));
    return statuses;
  };
  const connecting = (port, tls) => async () => {
    const socket = (await router.dial(port, tls)).on('error', () => {});
    await sleep(ROUND_TRIP_MS);
    return socket.destroyed ? 'closed' : statusOf(get({ createConnection: () => socket, path: '/shop' }));
  };
  const agent = new Agent({ keepAlive: true });
  agent.createConnection = (_, done) => void router.dial(80).then((socket) => done(null, socket), done);
  const loads = Promise.all([
    repeat(2, 0, connecting(80)),
    repeat(2, 0, connecting(443, { servername: 'shop.example.com' })),
    repeat(1, 70, () => statusOf(request({ agent, method: 'POST', path: '/shop' }).end('order'))),
    repeat(1, 200, () => statusOf(get('http://127.0.0.1:9003', { agent: false }))),
  ]);
  for (const secret of secrets) {
    router.mount(secret);
    await sleep(1000 / EDITS_PER_SECOND);
  }
  isEditing = false;
  const [plain, secure, posts, probes] = await loads;
  agent.destroy();

  const failed = (statuses) => statuses.filter((status) => status !== 200);
  const fresh = [...plain, ...secure];
  const reloads = router.log().split('config file changed').length - 1;
  t.comment(`${secrets.length} edits, ${reloads} reloads`);
  t.comment(`failed: ${failed(fresh).length} of ${fresh.length} new connections`);
  t.comment(`failed: ${failed(posts).length} of ${posts.length} keep-alive POSTs`);
  t.ok(reloads >= 3 && reloads <= SECONDS / 2 + 1, 'the edits are batched into few reloads');
  t.same(failed(fresh), []);
  t.ok(failed(posts).length <= reloads, 'an idle connection is closed at most once for each reload');
  t.ok(failed(probes).length < probes.length * 0.9, 'the liveness probe passes often enough');

  const last = `http://edge/v${secrets.length}`;
  for (let tries = 0; tries < 100 && (await router.fetch(last)).status !== 200; tries++) await sleep(100);
  t.match(await router.fetch(last), { status: 200 }, 'the last edit is served');
});

t.test("the agent's postStart hook holds back the kubelet's refresh of the config until Caddy listens", async (t) => {
  const site = await siteOf();
  const { lifecycle } = site.all('StatefulSet')[0].spec.template.spec.containers.at(-1);
  const [shell, ...args] = lifecycle.postStart.exec.command;
  const hook = spawn(shell, args);
  const ended = once(hook, 'exit');
  await sleep(500);
  t.equal(hook.exitCode, null, 'it waits');
  await startRouter(t, site);
  t.same(await Promise.race([ended, sleep(2000)]), [0, null]);
});

t.test('the relay takes only what tailscaled forwards', async (t) => {
  const site = await siteOf();
  await startRouter(t, site);
  t.equal(await statusOf(get(`http://${site.serveConfig().TCP[80].TCPForward}/shop`)), 'ECONNRESET');
});
