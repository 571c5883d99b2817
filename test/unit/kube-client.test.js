import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { CRD } from '#hooks/cli/official.js';
import { Cluster } from '#hooks/cluster/cluster.js';
import { Type } from '#hooks/cluster/kube-api.js';
import { connect } from '#hooks/cluster/kube-client.js';
import { PROXY } from '#hooks/controllers/kinds.js';
import t from 'tap';
import { pathOf, startCluster } from './support/cli.js';
import { NEEDS_OPENSSL, writeCertificate } from './support/local.js';

const kubeconfigOf = (cluster) =>
  JSON.stringify({
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user: { token: 'dummy' } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  });

t.test('calls share a connection, until the authority changes', NEEDS_OPENSSL, async (t) => {
  const directory = t.testdir();
  const [{ cert, key }, other] = ['tls', 'other'].map((name) => writeCertificate(directory, name));
  const body = JSON.stringify({ resources: [{ kind: 'Pod', name: 'pods', namespaced: true }] });
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (_, response) =>
    response.setHeader('content-type', 'application/json').end(body),
  );
  let connections = 0;
  server.on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());

  const kubeconfig = join(directory, 'kubeconfig');
  const cluster = { server: `https://127.0.0.1:${server.address().port}`, 'certificate-authority': cert };
  writeFileSync(kubeconfig, kubeconfigOf(cluster));
  const api = connect({ timeoutMs: 30_000, kubeconfig });
  const get = () => api.get(Type.Pod, { namespace: 'shop', name: 'web' });
  for (let call = 0; call < 10; call++) await get();
  t.ok(connections <= 2, `${connections} connections`);

  writeFileSync(cert, readFileSync(other.cert));
  await t.rejects(get(), /unreachable/);
});

t.test('a cached list says so on its first page only', async (t) => {
  const queries = [];
  const server = createHttpServer(({ url }, response) => {
    const { pathname, searchParams } = new URL(url, 'http://api');
    const isList = pathname.endsWith('/pods');
    if (isList) queries.push(Object.fromEntries(searchParams));
    const page = { items: [queries.length], metadata: { continue: queries.length === 1 ? 'a+b' : '' } };
    const discovery = { resources: [{ kind: 'Pod', name: 'pods', namespaced: true }] };
    response.setHeader('content-type', 'application/json').end(JSON.stringify(isList ? page : discovery));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  const cluster = { server: `http://127.0.0.1:${server.address().port}`, 'insecure-skip-tls-verify': true };
  const kubeconfig = join(t.testdir(), 'kubeconfig');
  writeFileSync(kubeconfig, kubeconfigOf(cluster));

  const selection = { labelSelector: 'name in (a,b)', cached: true };
  t.same(await connect({ timeoutMs: 30_000, kubeconfig }).list(Type.Pod, selection), [1, 2]);
  const always = { labelSelector: 'name in (a,b)', limit: '500' };
  t.strictSame(queries, [
    { ...always, resourceVersion: '0' },
    { ...always, continue: 'a+b' },
  ]);
});

t.test('an object is sent as it is, with the fields that the library renames or does not know', async (t) => {
  const cluster = await startCluster(t, [{ ...CRD, namespaced: false }]);
  cluster.intercept = ({ route }) => (route.startsWith('GET') ? undefined : { body: {} });
  const api = connect({ timeoutMs: 30_000, kubeconfig: cluster.kubeconfig });
  const openAPIV3Schema = { enum: ['a'], default: 'a', 'x-kubernetes-list-type': 'map' };
  const spec = { versions: [{ schema: { openAPIV3Schema } }] };
  const crd = { ...CRD, metadata: { name: 'things' }, spec, status: { newer: null } };
  for (const verb of ['create', 'replace', 'replaceStatus']) await api[verb](CRD, crd);
  await api.patch(CRD, crd.metadata, crd);
  const path = pathOf(CRD);
  t.strictSame(
    cluster.calls.filter(({ route }) => !route.startsWith('GET')).map(({ route, body }) => [route, JSON.parse(body)]),
    [`POST ${path}`, `PUT ${path}/things`, `PUT ${path}/things/status`, `PATCH ${path}/things`].map((to) => [to, crd]),
  );
});

t.test('a deletion by the hooks spares a newer object of the same name', async (t) => {
  const cluster = await startCluster(t);
  const api = connect({ timeoutMs: 30_000, kubeconfig: cluster.kubeconfig });
  await new Cluster(api).write('delete', PROXY, { metadata: { namespace: 'tailscale', name: 'ts-web', uid: 'old' } });
  t.strictSame(JSON.parse(cluster.calls.at(-1).body), {
    preconditions: { uid: 'old' },
    propagationPolicy: 'Background',
  });
});
