// What every way of installing goes through: the last release, an upgrade, a resync, removal, and a first install.
import assert from 'node:assert/strict';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { inClusterDirectory, inRepository, kube, kubectl, ref, run } from '../../cluster/support/cluster.js';
import { diagnoseFailures } from '../../cluster/support/diagnostics.js';
import { eventually } from '../../cluster/support/eventually.js';
import { startMetacontroller } from '../../cluster/support/metacontroller.js';
import {
  exposureOf,
  fetched,
  hookPods,
  OPERATOR_NAMESPACE,
  rolledOut,
  useOAuth,
} from '../../cluster/support/product.js';
import { APP, becomes, expose } from '../../cluster/support/scenarios.js';
import { startTailnet } from '../../cluster/support/tailnet.js';
import { createNamespace, gone, startApp } from '../../cluster/support/workloads.js';

const NAMESPACE = ref('Namespace', OPERATOR_NAMESPACE);
const CONTROLLERS = ['CompositeController', 'DecoratorController'];

/** A version to install: a folder that holds its `manifests`, and the tag of its image. */
export const CURRENT = { root: inRepository(''), tag: 'dev' };

async function lastRelease() {
  const [root, tag] = [await mkdtemp(inClusterDirectory('release-')), process.env.RELEASE];
  await run('git', ['-C', CURRENT.root, 'archive', `--output=${root}.tar`, tag, 'manifests']);
  await run('tar', ['-xf', `${root}.tar`, '-C', root]);
  return { root, tag };
}

/** A tailnet, Metacontroller and an app, in a cluster without tailnet-lb. */
export async function setUpSite(t) {
  diagnoseFailures(t);
  const [tailnet] = await Promise.all([startTailnet(), startMetacontroller()]);
  t.teardown(() => tailnet.stop());
  const client = await tailnet.startClient({ hostname: 'laptop' });
  const namespace = await createNamespace('shop');
  await startApp(namespace, APP);
  const values = { replicas: 1, settings: { OPERATOR_LOGIN_SERVER: tailnet.url } };
  return { tailnet, client, namespace, values, release: await lastRelease() };
}

/** Replaces the hooks' pods, after which the hooks restart every controller, and so have every object synced. */
async function resync() {
  const restarts = async () => {
    const { spec } = await kube.get(ref('CompositeController', 'tailnet-lb-exposures'));
    return spec.hooks.sync.webhook.etag?.cacheCleanupSeconds ?? 0;
  };
  const before = await restarts();
  for (const { metadata } of await hookPods()) {
    await kubectl(['delete', 'pod', metadata.name, '--namespace', OPERATOR_NAMESPACE, '--now']);
  }
  await rolledOut();
  assert((await restarts()) > before, 'the controllers were not restarted');
}

async function deleteNamespace() {
  await kube.delete(NAMESPACE);
  await gone(NAMESPACE, 180);
}

/**
 * `tool` has `install(version)`, `upgrade(version)`, `checkDrift(t)` and `remove()`, which keeps the devices.
 * Its `installAnew()` installs CURRENT where the operator's namespace is missing.
 */
export async function lifeCycle(t, { tailnet, client, namespace, release }, tool) {
  const devices = async () => (await tailnet.devices()).map(({ nodeId, addresses }) => ({ nodeId, addresses }));
  const finalizers = async () => (await kube.get(exposureOf(web.service))).metadata.finalizers ?? [];
  const image = async () => (await hookPods()).map(({ spec }) => spec.containers[0].image);
  const step = (name, body) => t.test(name, { skip: !t.passing() && 'an earlier step failed' }, body);
  let web, before, home;

  async function stillServes(t) {
    t.match(await fetched(client, `http://${web.ip}/`, {}, 120), { name: APP });
    t.strictSame(await devices(), before, 'by the same device');
  }

  await step(`release ${release.tag.slice(0, 7)} installs, and serves a Service`, async (t) => {
    await tool.install(release);
    await rolledOut({ isEarlierRelease: true });
    await useOAuth(tailnet);
    t.strictSame(await image(), [`tailnet-lb:${release.tag}`]);
    web = await expose(namespace, 'web');
    [before, home] = [await devices(), await kube.get(NAMESPACE)];
    t.equal(before.length, 1);
    await stillServes(t);
  });

  await step('an upgrade keeps the device and the namespace', async (t) => {
    await tool.upgrade(CURRENT);
    await rolledOut();
    t.strictSame(await image(), ['tailnet-lb:dev']);
    const { uid, deletionTimestamp } = (await kube.get(NAMESPACE)).metadata;
    t.strictSame([uid, deletionTimestamp], [home.metadata.uid, undefined]);
    await stillServes(t);
  });

  await step('a resync leaves no drift', async (t) => {
    await resync();
    await tool.checkDrift(t);
  });

  await step('removal leaves no controller and no finalizer, and the proxy forwards', async (t) => {
    await tool.remove();
    for (const kind of CONTROLLERS) t.strictSame(await kube.list(ref(kind)), []);
    t.strictSame(await finalizers(), []);
    t.ok(await kube.get(ref('Secret', 'operator-oauth', OPERATOR_NAMESPACE)), 'the credentials stay');
    await stillServes(t);
  });

  await step('a first install picks the device up, and deletes it with its Service', async (t) => {
    await deleteNamespace();
    await tool.installAnew();
    await rolledOut();
    await useOAuth(tailnet);
    await eventually('the finalizer is back', async () => (await finalizers()).length === 1);
    await stillServes(t);
    await kube.delete(web.service);
    await becomes(t, 'the device is deleted', devices, [], 120);
    await gone(exposureOf(web.service));
    await tool.remove();
    await kubectl(['delete', '--kustomize', join(CURRENT.root, 'manifests/crds')]);
    await deleteNamespace();
  });
}
