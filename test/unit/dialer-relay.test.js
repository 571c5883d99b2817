// The egress relay, between real sockets. A unix socket stands for tailscaled's.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { LocalApi } from '#hooks/dialer/local-api.js';
import { Relay } from '#hooks/dialer/relay.js';
import { exactly } from './support/exactly.js';

const HOST = '127.0.0.1';
/** More than the buffers on the way hold. */
const LARGE = Buffer.alloc(16 * 2 ** 20, 'a');

/** `serve` is given the target's end of each connection. */
async function relayTo(t, serve, { addresses = ['100.64.0.2'], dialMs = 0, unanswered = 0 } = {}) {
  // The path of a testdir can be too long for a socket.
  const directory = mkdtempSync(join(tmpdir(), 'relay.'));
  const socketPath = join(directory, 'socket');
  const tailscaled = createHttpServer().listen(socketPath);
  const ignored = [];
  tailscaled.on('upgrade', async ({ headers }, socket) => {
    socket.on('error', () => socket.destroy());
    if (ignored.length < unanswered) return ignored.push(socket.resume().on('end', () => socket.destroy()));
    await sleep(dialMs);
    socket.write('HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: ts-dial\r\n\r\n');
    serve(socket, headers);
  });
  const probe = createServer().listen(0, HOST);
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');

  const api = new LocalApi(socketPath);
  const [dialled, warnings] = [[], []];
  const dial = async (...to) => dialled.at(dialled.push(await api.dial(...to)) - 1);
  const relay = new Relay({ dial }, [HOST], (message) => warnings.push(message));
  relay.update([{ addresses, ports: [{ matchPort: port, targetPort: 80 }] }]);
  t.teardown(() => {
    relay.update([]);
    tailscaled.close();
    rmSync(directory, { recursive: true });
    for (const socket of dialled) socket.destroy();
  });
  await until(() => relay.isListening);
  const isReleased = () => until(() => dialled.length > 0 && dialled.every(({ destroyed }) => destroyed));
  return { open: (options) => connect({ port, host: HOST, ...options }), warnings, isReleased, ignored };
}

async function until(holds) {
  for (let tries = 0; tries < 500 && !holds(); tries++) await sleep(10);
  return holds();
}

t.test('a download arrives whole, from the port of the target', async (t) => {
  const { open, isReleased } = await relayTo(t, (socket, headers) => {
    t.match(headers, { 'dial-host': '100.64.0.2', 'dial-port': '80' });
    socket.end(LARGE);
  });
  t.equal((await buffer(open())).length, LARGE.length);
  t.ok(await isReleased());
});

t.test('a dial that gets no answer is dropped for a new one', async (t) => {
  const { open, warnings, ignored } = await relayTo(t, (socket) => socket.end('hello'), { unanswered: 1 });
  t.equal(await text(open()), 'hello');
  t.match(ignored, exactly([{ destroyed: true }]));
  t.same(warnings, []);
});

t.test('an upload arrives whole, although the client has left', async (t) => {
  let received;
  const { open, isReleased } = await relayTo(t, (socket) => (received = sleep(100).then(() => buffer(socket))));
  await once(open().end(LARGE).resume(), 'close');
  t.equal((await received).length, LARGE.length);
  t.ok(await isReleased());
});

for (const abort of ['destroy', 'resetAndDestroy', 'end']) {
  t.test(`a download that the client aborts with ${abort} leaves no socket`, async (t) => {
    const { open, isReleased } = await relayTo(t, (socket) => socket.write(LARGE));
    const client = open();
    await once(client, 'readable');
    await sleep(100);
    client[abort]();
    if (abort === 'end') client.resume();
    t.ok(await isReleased());
  });
}

t.test('nor does a client that leaves during the dial', async (t) => {
  const { open, isReleased } = await relayTo(t, (socket) => socket.write(LARGE), { dialMs: 100 });
  const client = open();
  await once(client, 'connect');
  client.resetAndDestroy();
  t.ok(await isReleased());
});

t.test('a client that is still sending when the target ends is not left waiting', async (t) => {
  const { open, isReleased } = await relayTo(t, (socket) => sleep(100).then(() => socket.destroySoon()));
  const client = open({ allowHalfOpen: true }).on('error', () => client.destroy());
  client.end(LARGE).resume();
  t.ok(await until(() => client.destroyed));
  t.ok(await isReleased());
});

t.test('a target that is not on the tailnet is not dialled', async (t) => {
  const { open, warnings } = await relayTo(t, () => t.fail('dialled'), { addresses: [] });
  t.equal(await text(open()), '');
  t.strictSame(warnings, ['A connection to port 80 of the target failed: it is not on the tailnet.']);
});
