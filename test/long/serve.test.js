// The real process, as `npm start` runs it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import t from 'tap';
import { MAX_ITEMS } from '#hooks/webhook/body.js';
import { BODY_LIMIT } from '#hooks/webhook/errors.js';
import { startCluster } from '../unit/support/cli.js';
import { exactly } from '../unit/support/exactly.js';
import { NEEDS_OPENSSL, writeCertificate } from '../unit/support/local.js';
import { fileIn, service } from '../unit/support/objects.js';

const MAIN = fileURLToPath(import.meta.resolve('#hooks/main.js'));
const BODY = JSON.stringify({ parent: service() });
const deadline = (seconds = 30) => ({ signal: AbortSignal.timeout(seconds * 1000) });

function start(t, env) {
  const child = spawn(process.execPath, [MAIN, 'serve'], { env: { PORT: '0', ...env } });
  t.teardown(() => child.kill('SIGKILL'));
  const run = { child, stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (run[name] += text));
  run.exit = async (seconds) => child.exitCode ?? (await once(child, 'close', deadline(seconds)))[0];
  run.says = async (pattern) => {
    while (!pattern.test(run.stdout)) await once(child.stdout, 'data', deadline());
    return pattern.exec(run.stdout);
  };
  run.url = async () => (await run.says(/Listening at (https?:\/\/127\.0\.0\.1:\d+)/))[1];
  return run;
}

t.test('it listens on loopback, logs JSON, and rereads the auth key', async (t) => {
  const AUTH_KEY_FILE = join(t.testdir({ key: 'tskey-first\n' }), 'key');
  const run = start(t, { AUTH_KEY_FILE, OPERATOR_LOGGING: 'debug' });
  const url = await run.url();
  const renderedKey = async () => {
    const { children } = await (await fetch(`${url}/sync`, { method: 'POST', body: BODY })).json();
    return fileIn(
      children.find(({ data }) => data),
      'cap-95.hujson',
    ).AuthKey;
  };
  t.equal(await renderedKey(), 'tskey-first');
  writeFileSync(AUTH_KEY_FILE, 'tskey-second');
  // Calls within 100 ms share one read of the file.
  await sleep(150);
  t.equal(await renderedKey(), 'tskey-second');

  const taken = start(t, { PORT: new URL(url).port });
  t.equal(await taken.exit(), 2);
  t.match(taken.stderr, /EADDRINUSE.*Change HOST or PORT/);

  run.child.kill('SIGINT');
  t.equal(await run.exit(), 0);
  const lines = run.stdout.trim().split('\n').map(JSON.parse);
  t.match(lines[0], { level: 'info', credentials: 'static' });
  t.match(lines[2], { level: 'debug', hook: 'sync', kind: 'Service', namespace: 'shop', name: 'web', code: 200 });
  t.notMatch(run.stdout + run.stderr, /tskey/);
});

t.test('on SIGTERM it answers the calls in flight, good or bad, and exits at once', async (t) => {
  const run = start(t, { OPERATOR_LOGGING: 'dev' });
  const url = await run.url();
  const agent = new http.Agent({ keepAlive: true });
  const calls = [BODY, '{}'].map((body) => {
    const headers = { expect: '100-continue', 'content-length': body.length };
    return { body, request: http.request(`${url}/sync`, { method: 'POST', agent, headers }) };
  });
  await Promise.all(calls.map(({ request }) => once(request, 'continue', deadline())));
  run.child.kill('SIGTERM');
  await run.says(/Draining/);
  const answers = calls.map(async ({ request, body }) => json((await once(request.end(body), 'response'))[0]));
  t.match(await Promise.all(answers), exactly([{ children: Array }, { statusCode: 400 }]));
  t.equal(await run.exit(10), 0);
  t.match(run.stdout, /INFO.*Listening at/, 'the dev log is for people');
});

t.test('no body within the size limit ends the process under the shipped heap cap', async (t) => {
  const manifests = readFileSync(new URL('../../manifests/base/tailnet-lb.yaml', import.meta.url), 'utf8');
  const [NODE_OPTIONS] = /--max-semi-space-size=\d+ --max-old-space-size=\d+/.exec(manifests);
  // As in a pod, the Kubernetes client takes its share of the heap.
  const { kubeconfig } = await startCluster(t);
  const run = start(t, { NODE_OPTIONS, CLUSTER_ACCESS: 'true', KUBECONFIG: kubeconfig });
  t.teardown(() => t.passing() || t.comment(run.stderr));
  const url = await run.url();
  const post = async (body) => (await fetch(`${url}/sync`, { method: 'POST', body })).json();
  const filled = (unit) => unit.repeat(Math.floor((BODY_LIMIT - 8) / unit.length));

  for (const [body, message] of [
    ['['.repeat(BODY_LIMIT / 2) + ']'.repeat(BODY_LIMIT / 2), /limit of 200 levels/],
    [`[${filled('{},')}{}]`, /limit of \d+ keys and values/],
    [`[${filled('[[]],')}0]`, /limit of \d+ keys and values/],
    [`{${filled('\n')}!`, /not valid JSON at line 16777209/],
  ]) {
    const began = Date.now();
    t.match(await post(body), { statusCode: 400, message });
    t.ok(Date.now() - began < 5000, `refused in ${Date.now() - began} ms`);
  }

  // The costliest that is let through: each object has a shape of its own.
  let serial = 0;
  const chain = () =>
    `${Array.from({ length: 100 }, () => `{"€${(serial++).toString(36)}":`).join('')}0${'}'.repeat(100)}`;
  const costly = BODY.replace('{', `{"extra":[${Array.from({ length: MAX_ITEMS / 202 }, chain)}],`);
  for (const reply of await Promise.all([costly, costly, costly].map(post))) t.match(reply, { children: Array });
  t.match(await post(BODY), { children: Array });
});

t.test('a bad setting stops start-up with its name and what it accepts', async (t) => {
  const text = join(t.testdir({ text: 'not PEM' }), 'text');
  const cases = [
    [
      { OPERATOR_LOGGING: 'loud', PORT: 'http' },
      /^PORT is "http", .* 0 to 65535.\nOPERATOR_LOGGING .* info, debug, dev/,
    ],
    [{ HOOK_TOKEN_SECRET: 'token' }, /^HOOK_TOKEN_SECRET needs CLUSTER_ACCESS/],
    [{ TLS_CERT_FILE: text, TLS_KEY_FILE: text }, /^TLS_CERT_FILE and TLS_KEY_FILE must be .*PEM/],
  ];
  for (const [env, message] of cases) {
    const run = start(t, env);
    t.equal(await run.exit(), 2);
    t.match(run.stderr, message);
  }
});

t.test('it serves TLS, with a token from a file', NEEDS_OPENSSL, async (t) => {
  const directory = t.testdir({ token: 'hook-token\r\n' });
  const { cert, key } = writeCertificate(directory);
  const url = await start(t, { TLS_CERT_FILE: cert, TLS_KEY_FILE: key, HOOK_TOKEN_FILE: `${directory}/token` }).url();
  const code = async (headers) => {
    const request = https.request(`${url}/sync`, { method: 'POST', ca: readFileSync(cert), headers });
    return (await once(request.end(BODY), 'response', deadline()))[0].resume().statusCode;
  };
  t.same([await code({}), await code({ authorization: 'Bearer hook-token' })], [401, 200]);
});
