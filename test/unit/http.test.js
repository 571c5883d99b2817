import t from 'tap';
import { parseSmallBody } from '#hooks/webhook/body.js';
import { tokenGuard } from '#hooks/webhook/guard.js';
import { AUTH_KEY, startHooks } from './support/hooks.js';
import { clusterScoped, groups, ingress, service } from './support/objects.js';
import { running } from './support/reconcile.js';

const hooks = startHooks();
const HOOKS = ['sync', 'finalize', 'customize', 'decorate'];
const BODY = { parent: service(), object: service() };
const TEXT = JSON.stringify(BODY, null, 2);
const expected = await hooks.sync(BODY);
const nested = (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;

t.test('routes', async (t) => {
  for (const hook of HOOKS) t.equal((await hooks.post(hook, BODY)).statusCode, 200, hook);
  for (const url of ['/healthz', '/readyz']) t.same((await hooks.server.inject(url)).json(), { status: 'ok' });
  for (const request of ['/', '/sync', { method: 'POST', url: '/synk', payload: BODY }]) {
    t.match((await hooks.server.inject(request)).json(), { statusCode: 404, message: /POST \/sync, \/finalize/ });
  }
});

t.test('a malformed request gets a 400 that names the field', async (t) => {
  const child = { apiVersion: 'apps/v1', kind: 'StatefulSet', metadata: { name: 'x' }, spec: { replicas: 'two' } };
  const cases = [
    ['sync', '', /body is empty/],
    ['sync', '{\n"parent": {},\n}', /not valid JSON at line 3/],
    ['sync', 'kind: Service', /not valid JSON/],
    ['sync', '[]', /the body must be object/],
    ['sync', 'null', /the body must be object/],
    ['sync', {}, /^parent is required/],
    ['finalize', { object: service() }, /^parent is required/],
    ['decorate', { parent: service() }, /^object is required/],
    ['customize', { parent: { kind: 'Service', metadata: {} } }, /^parent.metadata.name is required/],
    [
      'sync',
      { parent: { ...service(), kind: 'Pod' } },
      /^parent.kind is "Pod", .* Service, Ingress, Gateway, Exposure/,
    ],
    ['sync', { parent: service({ name: 'Web!' }) }, /^parent.metadata.name must/],
    ['sync', { parent: service({ name: 'a..b' }) }, /^parent.metadata.name must/],
    ['sync', { parent: service({ namespace: '../x' }) }, /^parent.metadata.namespace must/],
    ['sync', { parent: service({ spec: { ports: [{ port: '80' }] } }) }, /^parent.spec.ports\[0\].port must be int/],
    ['sync', { parent: service({ spec: { ports: [{ port: 65536 }] } }) }, /ports\[0\].port must be <= 65535/],
    ['sync', { parent: service({ spec: { ports: [{ port: 1, protocol: 'X' }] } }) }, /one of TCP, UDP, SCTP/],
    ['sync', { parent: service({ annotations: { 'a/b': true } }) }, /annotations\["a\/b"\] must be string/],
    ['sync', { parent: ingress({ spec: { rules: {} } }) }, /^parent.spec.rules must be array/],
    ['sync', { parent: clusterScoped('ClusterConfig', 'pool', {}) }, /^parent.spec.domain is required/],
    ['sync', { ...BODY, children: [] }, /^children must be object/],
    ['sync', { ...BODY, children: groups([child]) }, /^children\["StatefulSet.apps\/v1"\].x.spec.replicas must/],
    ['sync', { ...BODY, finalizing: 'yes' }, /^finalizing must be boolean/],
  ];
  for (const [hook, body, message] of cases) {
    t.match((await hooks.post(hook, body)).json(), { statusCode: 400, message }, String(message));
  }
});

t.test('the size limit is 16 MiB, and a 413 names it', async (t) => {
  t.equal((await hooks.post('sync', TEXT.padEnd(16 * 2 ** 20))).statusCode, 200);
  const response = await hooks.post('sync', TEXT.padEnd(16 * 2 ** 20 + 1));
  t.match(response.json(), { statusCode: 413, message: /limit of 16777216 bytes/ });
});

t.test('deep nesting is refused by its limit, wherever it is', async (t) => {
  const withDepth = (parent, depth) => JSON.stringify({ parent }).replace('"HERE"', nested(depth));
  const parents = [{ ...service(), status: { extra: 'HERE' } }, clusterScoped('ProxyClass', 'deep', { extra: 'HERE' })];
  for (const parent of parents) {
    t.equal((await hooks.post('sync', withDepth(parent, 100))).statusCode, 200);
    const response = await hooks.post('sync', withDepth(parent, 100_000));
    t.match(response.json(), { statusCode: 400, message: /limit of 200 levels/ });
  }
});

t.test('brackets and quotes inside a string count for nothing', async (t) => {
  const note = `\\"${'[{,:'.repeat(500_000)}\\`;
  t.same(await hooks.sync({ note, ...BODY }), expected);
  const deep = `{"note":${JSON.stringify(note)},"deep":${nested(200)}}`;
  t.match((await hooks.post('sync', deep)).json(), { statusCode: 400, message: /limit of 200 levels/ });
});

t.test('managedFields are skipped, and text that only looks like them is kept', async (t) => {
  const managedFields = [{ manager: 'a"]\\', fieldsV1: { 'k:{"name":"}]"}': {} } }, { manager: 'b' }];
  const note = `,"managedFields":[]${JSON.stringify({ name: 'x', managedFields })}`;
  const kept = { name: 'web', annotations: { note, ',"managedFields': note } };
  const parsed = parseSmallBody(Buffer.from(JSON.stringify({ metadata: { ...kept, managedFields }, spec: [1] })));
  t.strictSame(parsed, { metadata: kept, spec: [1] });
});

t.test('unknown fields and prototype keys pass, and change nothing', async (t) => {
  const extra = '"future":[1],"__proto__":{"polluted":true},"constructor":{"prototype":{"polluted":true}},';
  t.same(await hooks.sync(TEXT.replaceAll('{', `{${extra}`)), expected);
  const annotations = JSON.parse('{"__proto__":"x","constructor":"y"}');
  t.same(await hooks.sync({ parent: service({ annotations, labels: annotations }) }), expected);
  t.equal({}.polluted, undefined);
});

t.test('any content type is read as JSON', async (t) => {
  const types = ['application/x-www-form-urlencoded', 'text/plain', 'application/json; charset=utf-16', 'json', ''];
  for (const type of types) {
    t.same((await hooks.post('sync', TEXT, { headers: { 'content-type': type } })).json(), expected, `"${type}"`);
  }
});

t.test('a body reads the same however an editor saved it', async (t) => {
  const utf16 = (text) => Buffer.from(text, 'utf16le');
  const forms = {
    'CRLF and blank lines': `\r\n${TEXT.replaceAll('\n', '\r\n')}\r\n\r\n`,
    'UTF-8 with a BOM': `\uFEFF${TEXT}`,
    'UTF-16LE with a BOM': utf16(`\uFEFF${TEXT}`),
    'UTF-16BE with a BOM': utf16(`\uFEFF${TEXT}`).swap16(),
    'a replacement character of its own': TEXT.replace('{', '{"note":"\uFFFD",'),
  };
  for (const [form, body] of Object.entries(forms)) t.same(await hooks.sync(body), expected, form);
  const others = {
    'UTF-16LE with no BOM': utf16(TEXT),
    'UTF-16BE with no BOM': utf16(TEXT).swap16(),
    'UTF-32': Buffer.from([0xff, 0xfe, 0, 0, 0x7b, 0, 0, 0, 0x7d, 0, 0, 0]),
    'Latin-1': Buffer.from(TEXT.replace('{', '{"note":"é",'), 'latin1'),
  };
  for (const [form, body] of Object.entries(others)) {
    t.match((await hooks.post('sync', body)).json(), { statusCode: 400, message: /Save it as UTF-8/ }, form);
  }
});

t.test('hook v1 and v2 keys give one answer', async (t) => {
  const { parent, children } = await running(hooks, service());
  const [v1, v2] = await Promise.all(['v1', 'v2'].map((v) => hooks.sync({ parent, children: groups(children, v) })));
  t.same(v1, v2);
  t.same(v1.status.addresses[0].ips, ['100.64.0.1']);
});

t.test('with no token, only loopback callers are served', async (t) => {
  const codes = { '127.0.0.1': 200, '::1': 200, '::ffff:127.0.0.1': 200, '192.0.2.1': 401, '::ffff:192.0.2.1': 401 };
  const headers = { 'x-forwarded-for': '127.0.0.1' };
  for (const [remoteAddress, code] of Object.entries(codes)) {
    t.equal((await hooks.post('sync', BODY, { remoteAddress, headers })).statusCode, code, remoteAddress);
  }
  t.equal((await hooks.server.inject({ url: '/readyz', remoteAddress: '192.0.2.1' })).statusCode, 200);
});

function blocksEviction(token) {
  const source = { token, reads: 0 };
  const read = async () => {
    source.reads++;
    if (source.token instanceof Error) throw source.token;
    return source.token;
  };
  const hooks = startHooks({ guard: (log, now) => tokenGuard(read, log, now) });
  const code = async (authorization, hook = 'sync', body = BODY) =>
    (await hooks.post(hook, body, { headers: authorization ? { authorization } : {} })).statusCode;
  return { ...hooks, source, code };
}

t.test('a token guards every hook, on loopback too', async (t) => {
  const { code, source, server } = blocksEviction('right');
  for (const hook of HOOKS) t.same([await code(undefined, hook), await code('Bearer right', hook)], [401, 200], hook);
  for (const wrong of ['Bearer wrong', 'Bearer ', 'Bearer right2', 'right', 'Basic right']) {
    t.equal(await code(wrong), 401, wrong);
  }
  t.equal(await code(undefined, 'sync', '{'), 401, 'the body of a stranger is not parsed');
  t.equal(source.reads, 1, 'wrong tokens do not cause a read each');
  t.equal((await server.inject('/healthz')).statusCode, 200);
});

t.test('a rotated token works within seconds', async (t) => {
  const { code, source, clock } = blocksEviction('old');
  await code('Bearer old');
  source.token = 'new';
  clock.advance(5);
  t.same([await code('Bearer new'), await code('Bearer old')], [200, 401]);
});

t.test('a replaced token stops working, even if nobody presents the new one', async (t) => {
  const { code, source, clock } = blocksEviction('leaked');
  await code('Bearer leaked');
  source.token = 'new';
  clock.advance(60);
  t.equal(await code('Bearer leaked'), 401);
});

t.test('a token that cannot be read admits nobody new, and locks out nobody', async (t) => {
  const { code, source, clock, server } = blocksEviction(undefined);
  t.same([await code('Bearer '), (await server.inject('/readyz')).statusCode], [401, 503]);
  source.token = 'right';
  clock.advance(1);
  t.equal((await server.inject('/readyz')).statusCode, 200);
  source.token = new Error('the API server is down');
  clock.advance(600);
  t.same([await code('Bearer wrong'), await code('Bearer right')], [401, 200]);
});

t.test('no secret reaches an error, the log or the metrics', async (t) => {
  const hooks = startHooks();
  const { request } = await running(hooks, service());
  const bodies = [
    `{"data": ${AUTH_KEY}}`,
    AUTH_KEY,
    { ...request, finalizing: AUTH_KEY },
    { parent: service({ spec: { ports: [{ port: AUTH_KEY }] } }) },
  ];
  const replies = await Promise.all(bodies.map((body) => hooks.post('sync', body)));
  hooks.credentials.current = () => JSON.parse(AUTH_KEY.slice(0, 10));
  replies.push(await hooks.post('sync', request));
  t.same(
    replies.map(({ statusCode }) => statusCode),
    [400, 400, 400, 400, 500],
  );
  t.match(
    hooks.log.lines.find(({ level }) => level === 'error'),
    { kind: 'Exposure', name: 'service-web', error: 'SyntaxError', stack: Array },
  );
  const shown = [...replies, await hooks.server.inject('/metrics')].map(({ body }) => body);
  t.notMatch(JSON.stringify([shown, hooks.log.lines]), /tskey/);
});

t.test('requests cannot add metric series', async (t) => {
  const hooks = startHooks();
  for (let index = 0; index < 20; index++) {
    await hooks.post('sync', { parent: { ...service(), kind: `Kind${index}` } });
    await hooks.post(`sync?${index}`, { parent: service({ name: `web${index}` }) });
    await hooks.post(`other${index}`, BODY);
  }
  t.same((await hooks.server.inject('/metrics')).body.match(/^tailnet_lb_hook_calls_total.*/gm), [
    'tailnet_lb_hook_calls_total{hook="sync",kind="other",code="400"} 20',
    'tailnet_lb_hook_calls_total{hook="sync",kind="Service",code="200"} 20',
  ]);
});
