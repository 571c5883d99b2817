// Installs tailnet-lb from the shipped manifests, and reads what it says.
import assert from 'node:assert/strict';
import { mkdtemp, readdir, readFile, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { REMIND_SECONDS } from '#hooks/status/events.js';
import { DEVICE_KINDS, PARENT_KINDS, SOURCE_KINDS } from '#hooks/controllers/kinds.js';
import { refusalsSince, serviceAccountUser, auditMark, writesSince } from './audit.js';
import { inClusterDirectory, inRepository, kube, kubectl, ref } from './cluster.js';
import { diagnoseFailures } from './diagnostics.js';
import { eventually } from './eventually.js';
import { GATEWAY_CONTROLLERS } from './gateways.js';
import { METACONTROLLER_USER, startMetacontroller } from './metacontroller.js';
import { fileOnNode } from './nodes.js';
import { startTailnet } from './tailnet.js';
import { gone } from './workloads.js';

export const OPERATOR_NAMESPACE = 'tailscale';
export const HOOKS_USER = serviceAccountUser(OPERATOR_NAMESPACE, 'tailnet-lb');
export const LOAD_BALANCER = { type: 'LoadBalancer', loadBalancerClass: 'tailscale' };
/** The same for every file, so that the hooks need no rollout between them. */
const TAILNET_PORT = 18443;
const CREDENTIAL_SECRETS = ['operator-oauth', 'headscale-api-key', 'tailscale-token'];
const CONTROLLERS = {
  CompositeController: PARENT_KINDS.length,
  DecoratorController: SOURCE_KINDS.filter(({ part }) => part !== 'gatewayApi').length,
};

export async function hookPods() {
  const pods = await kube.list(ref('Pod'), { namespace: OPERATOR_NAMESPACE });
  return pods.filter(({ metadata }) => metadata.labels['app.kubernetes.io/name'] === 'tailnet-lb');
}

export const hookUrl = (pod, path) => `http://${pod.status.podIP}:8080${path}`;

/** Applies a `manifests` folder with the settings, and waits until the hooks run with them. */
export async function applyManifests(settings, { manifests = inRepository('manifests'), components = [], tag } = {}) {
  const overlay = await mkdtemp(inClusterDirectory('overlay-'));
  const env = Object.entries(settings).map(([name, value]) => ({ name, value: String(value) }));
  const patch = {
    ...ref('Deployment', 'tailnet-lb', OPERATOR_NAMESPACE),
    spec: { template: { spec: { containers: [{ name: 'hooks', env }] } } },
  };
  const shipped = (path) => relative(overlay, join(manifests, path));
  const kustomization = {
    resources: [shipped('')],
    components: components.map(shipped),
    images: tag && [{ name: 'tailnet-lb', newTag: tag }],
    patches: [{ patch: JSON.stringify(patch) }],
  };
  await writeFile(join(overlay, 'kustomization.yaml'), JSON.stringify(kustomization));
  await kubectl(['apply', '--kustomize', overlay]);
  await hooksRolledOut();
}

/** Installs the working tree, and waits until the hooks have had every controller restarted with the settings. */
export async function install(settings = {}, { components } = {}) {
  await applyManifests(settings, { components });
  await rolledOut();
}

const hooksRolledOut = () =>
  kubectl(['rollout', 'status', 'deployment/tailnet-lb', '--namespace', OPERATOR_NAMESPACE, '--timeout=110s']);

/** An earlier release has fewer controllers. */
export async function rolledOut({ isEarlierRelease = false } = {}) {
  await hooksRolledOut();
  const { spec } = await kube.get(ref('Deployment', 'tailnet-lb', OPERATOR_NAMESPACE));
  await eventually('every controller has been told of the pods that now answer', async () => {
    const pods = await hookPods();
    assert(pods.length === spec.replicas && !pods.some(({ metadata }) => metadata.deletionTimestamp), 'pods remain');
    const runs = pods.map(({ metadata, status }) => `${metadata.name}/${status.containerStatuses[0].restartCount}`);
    const recordedRuns = ({ metadata }) =>
      JSON.parse(metadata.annotations['tailnet-lb.dev/answered-by']).runs.map((run) => run.replace(/\/[^/]*$/, ''));
    for (const [kind, count] of Object.entries(CONTROLLERS)) {
      // A controller that is added under running hooks is told nothing until their pods next change.
      const ours = (await kube.list(ref(kind))).filter(
        ({ metadata: { name } }) => name.startsWith('tailnet-lb-') && !GATEWAY_CONTROLLERS.includes(name),
      );
      assert.deepEqual(
        ours.map(recordedRuns),
        Array(isEarlierRelease ? ours.length || count : count).fill(runs.toSorted()),
      );
    }
    return true;
  });
}

/** What a pod sees of a Secret, read from the kubelet's directory. */
async function mountedSecret({ metadata, spec }, secretName) {
  const { name } = spec.volumes.find(({ secret }) => secret?.secretName === secretName);
  const volume = `/var/lib/kubelet/pods/${metadata.uid}/volumes/kubernetes.io~secret/${name}`;
  const directory = fileOnNode(spec.nodeName, `${volume}/..data`);
  const read = async (key) => [key, await readFile(join(directory, key), 'utf8')];
  return Object.fromEntries(await Promise.all((await readdir(directory)).map(read)));
}

async function hasCredentials(pod, kind, secrets) {
  for (const name of CREDENTIAL_SECRETS) {
    if (!isDeepStrictEqual(await mountedSecret(pod, name), secrets[name] ?? {})) return false;
  }
  const metrics = await (await fetch(hookUrl(pod, '/metrics'))).text();
  return metrics.includes(`tailnet_lb_credentials{kind="${kind}"} 1`);
}

/** Leaves only the given credential Secrets, and waits until every hook replica has those values and uses that kind. */
export async function useCredentials(kind, secrets = {}) {
  for (const name of CREDENTIAL_SECRETS) {
    // Emptied instead of deleted, which the kubelet passes on sooner.
    const data = Object.entries(secrets[name] ?? {}).map(([key, value]) => [key, btoa(value)]);
    await kube.apply({ ...ref('Secret', name, OPERATOR_NAMESPACE), data: Object.fromEntries(data) });
  }
  await eventually(`the hooks use ${kind} credentials`, async () => {
    for (const pod of await hookPods()) {
      if (pod.metadata.deletionTimestamp || (await hasCredentials(pod, kind, secrets))) continue;
      // A changed pod has its volumes refreshed at once.
      await kube.patch(pod, { metadata: { annotations: { refresh: String(Math.floor(Date.now() / 2000)) } } });
      return false;
    }
    return true;
  });
}

export const useOAuth = ({ clientId, clientSecret }) =>
  useCredentials('oauth', { 'operator-oauth': { client_id: clientId, client_secret: clientSecret } });
export const useStaticKey = (key) => useCredentials('static', { 'tailscale-token': { token: `${key}\n` } });

/** Deletes whatever is exposed, while the tailnet is still there to take the deletions. */
export async function removeEverything() {
  for (const { metadata, spec } of await kube.list(ref('Exposure'))) {
    await kube.delete(ref(spec.source.kind, spec.source.name, metadata.namespace));
    await kube.delete(ref('Namespace', metadata.namespace));
  }
  for (const { kind } of PARENT_KINDS.filter(({ generated }) => !generated)) {
    for (const { metadata } of await kube.list(ref(kind)))
      await kube.delete(ref(kind, metadata.name, metadata.namespace));
  }
  for (const { kind } of DEVICE_KINDS) {
    for (const { metadata } of await kube.list(ref(kind)))
      await gone(ref(kind, metadata.name, metadata.namespace), 120);
  }
}

/** The start of a test file: Metacontroller, a tailnet with a client, and the product with OAuth credentials. */
export async function setUp(t, { settings, components, credentials = useOAuth, installer = install } = {}) {
  diagnoseFailures(t);
  const mark = auditMark();
  const [tailnet] = await Promise.all([startTailnet({ port: TAILNET_PORT }), startMetacontroller()]);
  t.teardown(async () => {
    await tailnet.clearFaults();
    await removeEverything().finally(() => tailnet.stop());
  });
  const [client] = await Promise.all([
    tailnet.startClient({ hostname: 'laptop' }),
    installer({ OPERATOR_LOGIN_SERVER: tailnet.url, ...settings }, { components }),
  ]);
  await credentials(tailnet);
  return { tailnet, client, mark };
}

export const conditionOf = (object, type = 'TailscaleProxyReady') =>
  object?.status?.conditions?.find((condition) => condition.type === type);

/** Waits until the object's condition has the reason, and a message that matches. Returns the object. */
export const hasCondition = (reference, reason, message = /./, { type, seconds = 90 } = {}) =>
  eventually(
    `${reference.kind} ${reference.metadata.name} is ${reason} with ${message}`,
    async () => {
      const object = await kube.get(reference);
      const condition = conditionOf(object, type);
      assert(
        condition?.reason === reason && message.test(condition.message),
        JSON.stringify(condition ?? 'no condition'),
      );
      return object;
    },
    seconds,
  );

/** Like `eventually`, but has the parent synced every few seconds, in place of a periodic resync of ten minutes. */
export const resyncUntil = (parent, what, check) =>
  eventually(
    what,
    async () => {
      await kube.patch(parent, { metadata: { annotations: { resync: String(Math.floor(Date.now() / 5000)) } } });
      return check();
    },
    120,
  );

/** Waits until the Service is ready, and returns the first entry of its load balancer status. */
export async function exposed(service) {
  const { status } = await hasCondition(service, 'ProxyCreated');
  return status.loadBalancer.ingress?.[0];
}

export const exposureOf = ({ kind, metadata }) =>
  ref('Exposure', `${kind.toLowerCase()}-${metadata.name}`, metadata.namespace);

/** The name of the StatefulSet behind a Service or an Ingress. */
export async function proxyOf(source) {
  const exposure = await eventually('the Exposure exists', () => kube.get(exposureOf(source)));
  return exposure.spec.selector.matchLabels['tailnet-lb.dev/proxy'];
}

/** Waits until the client gets a 200 from the URL, and returns the app's answer. */
export const fetched = (client, url, options, seconds = 60) =>
  eventually(
    `${url} answers`,
    async () => {
      const response = await client.fetch(url, { timeoutMs: 2000, ...options });
      assert.equal(response.status, 200);
      return response.json;
    },
    seconds,
  );

export async function eventsOf({ kind, metadata: { name, namespace } }) {
  const events = await kube.list(ref('Event'), { namespace });
  return events.filter(({ involvedObject }) => involvedObject.kind === kind && involvedObject.name === name);
}

const controllerWrites = (mark) =>
  writesSince(mark, { user: [METACONTROLLER_USER, HOOKS_USER], resource: /^(?!leases)/ });

/** Hook calls since these replicas started, as `{ 'sync Exposure': 3 }`. By default, those of every hook pod. */
export async function hookCalls(metricsUrls) {
  const urls = metricsUrls ?? (await hookPods()).map((pod) => hookUrl(pod, '/metrics'));
  const pages = await Promise.all(urls.map(async (url) => (await fetch(url)).text()));
  const counter = /^tailnet_lb_hook_calls_total\{hook="(\w+)",kind="(\w+)".* (\d+)$/gm;
  const calls = {};
  for (const [, hook, kind, count] of pages.join('\n').matchAll(counter))
    calls[`${hook} ${kind}`] = (calls[`${hook} ${kind}`] ?? 0) + Number(count);
  return calls;
}

const syncCount = async () =>
  Object.entries(await hookCalls())
    .filter(([name]) => /^(sync|decorate) /.test(name))
    .reduce((total, [, count]) => total + count, 0);

const quiet = (what, count) =>
  eventually(what, async () => {
    const before = await count();
    await new Promise((resolve) => setTimeout(resolve, 2000));
    return (await count()) === before;
  });

/** Lets things settle, has every object synced again, and returns the writes that this cost. */
export async function writesOverResync({ onceSettled } = {}) {
  const writes = await resyncWrites(onceSettled);
  // A lasting warning is repeated at the first sync of each half hour of the clock.
  const halfHourOf = (time) => Math.floor(time / 1000 / REMIND_SECONDS);
  const mayBeReminders =
    halfHourOf(performance.timeOrigin) < halfHourOf(Date.now()) &&
    writes.every(({ resource }) => resource === 'events');
  return writes.length > 0 && mayBeReminders ? resyncWrites(onceSettled) : writes;
}

/** The writes and the calls to these tailnets that a resync costs. */
export async function costOfResync(...tailnets) {
  const onceSettled = () => Promise.all(tailnets.map(({ resetCalls }) => resetCalls()));
  for (let round = 1; ; round++) {
    const writes = await writesOverResync({ onceSettled });
    const calls = (await Promise.all(tailnets.map(({ callCounts }) => callCounts()))).flatMap(Object.keys);
    // Each replica of the hooks may still renew its token or check a new device once. A lasting cost is in every round.
    const mayBeOnce =
      calls.length > 0 && calls.every((call) => call.startsWith('GET ') || call === 'POST /oauth/token');
    if (!mayBeOnce || round === 4) return [...writes, ...calls];
  }
}

async function resyncWrites(onceSettled) {
  const start = auditMark();
  await quiet('the writes stop', async () => (await controllerWrites(start)).length);
  await onceSettled?.();
  const [mark, calls] = [auditMark(), await syncCount()];
  const count = async ({ kind }) => (await kube.list(ref(kind))).length;
  // Each Exposure has a source, which is synced too.
  const [exposures, ...others] = await Promise.all(DEVICE_KINDS.map(count));
  const syncs = others.reduce((sum, parents) => sum + parents, 2 * exposures);
  // A changed timeout restarts a controller, and the next `install` puts it back.
  for (const kind of Object.keys(CONTROLLERS)) {
    for (const { metadata, spec } of await kube.list(ref(kind))) {
      // A copy gets the change from its template.
      if (metadata.ownerReferences) continue;
      const timeout = spec.hooks.sync.webhook.timeout === '20s' ? '21s' : '20s';
      await kube.patch(ref(kind, metadata.name), { spec: { hooks: { sync: { webhook: { timeout } } } } });
    }
  }
  await eventually('every object is synced again', async () => (await syncCount()) >= calls + syncs);
  await quiet('the resync ends', async () => (await controllerWrites(mark)).length);
  // Metacontroller updates the copies, and announces each restart with Events on the controller, in the default namespace.
  return (await controllerWrites(mark)).filter(
    ({ resource, namespace }) =>
      resource !== 'decoratorcontrollers' && (resource !== 'events' || namespace !== 'default'),
  );
}

/** Requests of Metacontroller or the hooks that their roles did not allow. A dying namespace refuses creations too. */
export async function forbiddenSince(mark, { except = [] } = {}) {
  const refused = await refusalsSince(mark, { user: [METACONTROLLER_USER, HOOKS_USER] });
  return refused.filter(({ namespace }) => !except.includes(namespace));
}
