// A throwaway controller on throwaway kinds, whose hooks are functions in the test.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { kube, NODE_IP, ref } from './cluster.js';
import { eventually } from './eventually.js';
import { METACONTROLLER_USER } from './metacontroller.js';

const GROUP = 'toys.test';
const TOKEN = 'toy-token';
const SCOPES = { Toy: 'Namespaced', Shelf: 'Cluster', Part: 'Namespaced', Note: 'Namespaced' };

export const toy = (kind, name, namespace) => ref(`${GROUP}/v1/${kind}`, name, namespace);
export const toyRule = (kind) => ({ apiVersion: `${GROUP}/v1`, resource: `${kind.toLowerCase()}s` });

export async function installToyKinds() {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  for (const [kind, scope] of Object.entries(SCOPES)) {
    const plural = toyRule(kind).resource;
    const versions = [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }];
    const spec = { group: GROUP, scope, names: { kind, plural }, versions };
    await kube.apply({ ...ref('CustomResourceDefinition', `${plural}.${GROUP}`), spec });
    await eventually(`${kind} is served`, () => kube.list(toy(kind)));
  }
  await kube.apply({ ...ref('ClusterRole', 'toys'), rules: [{ apiGroups: [GROUP], resources: ['*'], verbs: ['*'] }] });
  await kube.apply({
    ...ref('ClusterRoleBinding', 'toys'),
    roleRef: { kind: 'ClusterRole', name: 'toys' },
    subjects: [{ kind: 'User', name: METACONTROLLER_USER }],
  });
}

async function serveBehindService(t, namespace, name, hooks) {
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();
    response.end(JSON.stringify(hooks[request.url.slice(1)](await json(request))));
  });
  await once(server.listen(0, NODE_IP), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  await kube.apply({ ...ref('Service', name, namespace), spec: { ports: [{ port: 80 }] } });
  await kube.apply({
    ...ref('EndpointSlice'),
    metadata: { name, namespace, labels: { 'kubernetes.io/service-name': name } },
    addressType: 'IPv4',
    endpoints: [{ addresses: [NODE_IP] }],
    ports: [{ name: '', port: server.address().port }],
  });
  await eventually('the hooks answer', () =>
    fetch(`http://${name}.${namespace}`, { signal: AbortSignal.timeout(500) }),
  );
}

/** Runs a controller until the test ends. Its hooks sit behind a Service and demand a token. */
export async function runToyController(t, { kind, name, namespace, spec, hooks }) {
  await serveBehindService(t, namespace, name, hooks);
  await kube.apply({ ...ref('Secret', name, namespace), stringData: { token: TOKEN } });
  const hookFor = (hook) => [hook, { version: 'v2', webhook: { service: { name, namespace }, path: `/${hook}` } }];
  const authorization = { secretRef: { name, namespace, key: 'token' } };
  const controller = await kube.apply({
    ...ref(kind, name),
    spec: {
      ...spec,
      hooks: Object.fromEntries(Object.keys(hooks).map(hookFor)),
      endpointConfigs: [{ host: `${name}.${namespace}`, authorization }],
    },
  });
  t.teardown(() => kube.delete(controller));
}
