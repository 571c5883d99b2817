import t from 'tap';
import { exactly } from './support/exactly.js';
import { startHooks } from './support/hooks.js';
import { clusterScoped, conditionOf, service } from './support/objects.js';
import { expose, exposureOf, running } from './support/reconcile.js';

const hooks = startHooks({ env: { SERVICE_MONITORS: 'true' } });
const CHOICE = { 'tailscale.com/proxy-class': 'tuned' };
const proxyClass = (spec) => clusterScoped('ProxyClass', 'tuned', spec);
const ofPod = (pod) => ({ statefulSet: { pod } });
const ofContainer = (tailscaleContainer) => ofPod({ tailscaleContainer });
const withClass = (spec, annotations) => expose(hooks, service({ labels: CHOICE, annotations }), [proxyClass(spec)]);
const review = async (spec, server = hooks) =>
  conditionOf(await server.sync({ parent: proxyClass(spec) }), 'ProxyClassReady');

const term = { matchExpressions: [{ key: 'zone', operator: 'In', values: ['a'] }] };
const SCHEDULING = {
  nodeName: 'node-1',
  priorityClassName: 'high',
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [term] } } },
  tolerations: [{ key: 'edge', operator: 'Exists' }],
  topologySpreadConstraints: [{ maxSkew: 2, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' }],
  imagePullSecrets: [{ name: 'registry' }],
  dnsPolicy: 'None',
  dnsConfig: { nameservers: ['192.0.2.53'] },
  nodeSelector: { disk: 'ssd' },
  securityContext: { fsGroup: 2000 },
};
const container = (name) => ({
  image: `example.com/${name}:1`,
  imagePullPolicy: 'Always',
  resources: { limits: { memory: '64Mi' } },
  securityContext: { runAsGroup: 3000 },
});
const EVERYTHING = {
  statefulSet: {
    labels: { team: 'net' },
    annotations: { note: 'set' },
    pod: {
      ...SCHEDULING,
      labels: { tier: 'edge' },
      annotations: { note: 'pod' },
      tailscaleContainer: { ...container('main'), env: [{ name: 'MAIN', value: '1' }], debug: { enable: true } },
      tailscaleInitContainer: { ...container('init'), env: [{ name: 'INIT', value: '1' }] },
    },
  },
  metrics: { enable: true, serviceMonitor: { enable: true, labels: { release: 'prometheus' } } },
  tailscale: { acceptRoutes: true },
  useLetsEncryptStagingEnvironment: true,
};

t.test('a class is chosen by label, annotation or default', async (t) => {
  const hooks = startHooks({ env: { PROXY_DEFAULT_CLASS: 'usual' } });
  const cases = [
    [{ labels: CHOICE }, 'tuned'],
    [{ annotations: CHOICE }, 'tuned'],
    [{}, 'usual'],
  ];
  for (const [metadata, name] of cases) {
    const { relatedResources } = await hooks.customize({ parent: await exposureOf(hooks, service(metadata)) });
    t.same(relatedResources, [{ apiVersion: 'tailscale.com/v1alpha1', resource: 'proxyclasses', names: [name] }]);
  }
});

t.test('every field arrives, and a removed field is removed', async (t) => {
  const kernel = { 'tailnet-lb.dev/mode': 'kernel' };
  const web = await (await withClass({}, kernel)).logIn();
  const bare = structuredClone(web.children);
  web.related = [proxyClass(EVERYTHING)];
  const { metadata, spec } = (await web.settle()).statefulSet;
  t.has(metadata, { labels: { team: 'net' }, annotations: { note: 'set' } });
  t.has(spec.template.metadata, { labels: { tier: 'edge' }, annotations: { note: 'pod' } });
  t.has(web.pod, {
    ...SCHEDULING,
    containers: exactly([container('main')]),
    initContainers: exactly([container('init')]),
  });
  t.same(web.pod.initContainers[0].env.at(-1), { name: 'INIT', value: '1' });
  t.match(web.env, {
    MAIN: '1',
    TS_ENABLE_METRICS: 'true',
    TS_TAILSCALED_EXTRA_ARGS: /--debug=/,
    TS_DEBUG_ACME_DIRECTORY_URL: /acme-staging/,
  });
  t.equal(web.config().acceptRoutes, true);
  const [[metrics], [monitor]] = [web.all('Service'), web.all('ServiceMonitor')];
  t.has(spec.template.metadata.labels, metrics.spec.selector);
  t.has(metrics.metadata.labels, monitor.spec.selector.matchLabels);
  t.equal(monitor.metadata.labels.release, 'prometheus');
  t.match(await review(EVERYTHING), { status: 'True', message: /^The ProxyClass is valid.$/ });

  web.related = [proxyClass({})];
  t.strictSame((await web.settle()).children, bare);
});

t.test('what is reserved or has no effect is named, and overrides nothing', async (t) => {
  const labels = { 'tailscale.com/managed': 'false', 'tailnet-lb.dev/proxy': 'other' };
  const env = ['TS_KUBE_SECRET', 'TS_AUTHKEY', 'POD_NAME'].map((name) => ({ name, value: 'theirs' }));
  const spec = { statefulSet: { labels, pod: { labels, tailscaleContainer: { env } } }, staticEndpoints: {} };
  const [web, plain] = [await withClass(spec), await withClass({})];
  t.same(web.statefulSet.spec, plain.statefulSet.spec);
  t.same(web.statefulSet.metadata.labels, plain.statefulSet.metadata.labels);
  const { status, message } = await review(spec);
  t.equal(status, 'True');
  for (const name of [...Object.keys(labels), ...env.map(({ name }) => name), 'staticEndpoints'])
    t.match(message, name);
  t.match((await review(EVERYTHING, startHooks())).message, /serviceMonitor \(SERVICE_MONITORS is off\)/);
});

t.test('values are written as the API server stores them', async (t) => {
  const quantities = [
    [0.5, '500m'],
    ['0.5', '500m'],
    [2, '2'],
    ['1000m', '1'],
    ['.1', '100m'],
    ['0.0001', '1m'],
    ['1.5Gi', '1536Mi'],
    ['1024Mi', '1Gi'],
    ['1500M', '1500M'],
    ['1000000', '1M'],
    ['0Gi', '0'],
  ];
  for (const [cpu, stored] of quantities) {
    const web = await withClass(ofContainer({ resources: { requests: { cpu } } }));
    t.strictSame(web.pod.containers[0].resources, { requests: { cpu: stored, memory: '48Mi' } }, String(cpu));
  }
  const empty = { nodeName: '', tolerations: [], labels: {}, tailscaleContainer: { env: [{ name: 'A', value: '' }] } };
  const { pod } = await withClass(ofPod(empty));
  t.strictSame([pod.nodeName, pod.tolerations, pod.containers[0].env.at(-1)], [undefined, undefined, { name: 'A' }]);
});

t.test("an env value stays text, apart from the pod's own fields", async (t) => {
  const written = { A: '$(TS_KUBE_SECRET)', B: 'pa$$word', C: '$(POD_NAME).log', D: '$5' };
  const env = [{ name: 'A', value: 'first' }, ...Object.entries(written).map(([name, value]) => ({ name, value }))];
  const web = await withClass(ofContainer({ env }));
  t.has(web.env, { A: '$$(TS_KUBE_SECRET)', B: 'pa$$$word', C: '$(POD_NAME).log', D: '$5' });
  t.equal(web.pod.containers[0].env.filter(({ name }) => name === 'A').length, 1);
  t.match((await review(ofContainer({ env }))).message, /env A \(kept as text\)/);
});

t.test('an invalid class says which field', async (t) => {
  const cases = [
    [ofContainer({ resources: { limits: { memory: '64MB' } } }), /limits.memory is not a quantity/],
    [ofContainer({ resources: { requests: { cpu: 2 }, limits: { cpu: '500m' } } }), /more cpu than its limit/],
    [ofContainer({ imagePullPolicy: 'always' }), /imagePullPolicy must be one of Always/],
    [ofContainer({ securityContext: { privileged: true, allowPrivilegeEscalation: false } }), /privileged/],
    [ofPod({ labels: { 'no good': 'x' } }), /pod.labels has the key "no good"/],
    [ofPod({ nodeSelector: { a: 'no good' } }), /nodeSelector.a must be/],
    [ofPod({ dnsPolicy: 'None' }), /nameservers/],
    [ofPod({ tolerations: [{ value: 'x' }] }), /tolerations\[0\]/],
    [ofPod({ annotations: { a: 'x'.repeat(40_000) } }), /larger than 32768 bytes/],
    [{ metrics: { enable: false, serviceMonitor: { enable: true } } }, /needs spec.metrics.enable/],
  ];
  for (const [spec, message] of cases) t.match(await review(spec), { status: 'False', message });
});

t.test('a missing or invalid class holds a new proxy back, and leaves a running one as it is', async (t) => {
  for (const related of [[], [proxyClass(ofPod({ dnsPolicy: 'None' }))]]) {
    const held = await expose(hooks, service({ labels: CHOICE }), related);
    t.same(held.children, []);
    t.match(held.condition, { status: 'False', message: /^ProxyClass tuned (does not exist|is not valid)/ });

    const web = await running(hooks, service({ labels: CHOICE }), [proxyClass(EVERYTHING)]);
    const { children, published } = web;
    web.related = related;
    await web.settle();
    t.strictSame([web.children, web.published], [children, published]);
    t.match(web.condition.message, 'ProxyClass tuned');
  }
});

t.test("a userspace proxy's memory target follows its limit, and a class can set another", async (t) => {
  const target = async (container, annotations) => {
    const { statefulSet } = await withClass(ofContainer(container), annotations);
    return statefulSet.spec.template.spec.containers[0].env.find(({ name }) => name === 'GOMEMLIMIT')?.value;
  };
  t.equal(await target({}), '170MiB');
  t.equal(await target({ resources: { limits: { memory: '128Mi' } } }), String(96 * 2 ** 20));
  t.equal(await target({ env: [{ name: 'GOMEMLIMIT', value: 'off' }] }), 'off');
  t.equal(await target({}, { 'tailnet-lb.dev/mode': 'kernel' }), undefined);
});
