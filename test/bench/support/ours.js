// tailnet-lb as one side of a trial: the shipped manifests, the real Metacontroller and one hook process.
import { join } from 'node:path';
import { inRepository, kube, kubectl, ref, startDaemon } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';
import { METACONTROLLER_USER, startMetacontroller } from '../../cluster/support/metacontroller.js';
import { hookCalls as hookCallsAt, HOOKS_USER } from '../../cluster/support/product.js';
import { applyAll, commandWith, environmentOf, objectsIn } from './side.js';

export const HOOKS_URL = 'http://127.0.0.1:8080';

const isController = ({ apiVersion }) => apiVersion.startsWith('metacontroller.k8s.io/');

export const hooksCommand = (environment, root = inRepository('.')) =>
  commandWith(environment, process.env.BENCH_NODE, join(root, 'dist/main.js'), 'serve');

export const hooksReady = (url = HOOKS_URL) =>
  eventually('the hooks are ready', async () => (await fetch(`${url}/readyz`)).ok);

/** No kube-proxy runs here, so the hooks are called by address instead of through their Service. */
function onLoopback(controller) {
  for (const hook of Object.values(controller.spec.hooks))
    hook.webhook = { ...hook.webhook, url: HOOKS_URL + hook.webhook.path, service: undefined, path: undefined };
  return controller;
}

export const ours = {
  name: 'tailnet-lb',
  daemons: ['metacontroller', 'hooks'],
  users: [METACONTROLLER_USER, HOOKS_USER],
  configSecretOf: (statefulSet) => `${statefulSet}-0-config`,

  /** Returns the hooks' environment. */
  async start(tailnet, settings, root = inRepository('.')) {
    const objects = objectsIn(await kubectl(['kustomize', join(root, 'manifests')]));
    await applyAll(objects.filter((object) => !isController(object)));
    const deployment = objects.find(({ kind }) => kind === 'Deployment');
    const environment = { NODE_ENV: 'production', ...(await environmentOf(deployment, tailnet)), ...settings };
    await startDaemon('hooks', hooksCommand(environment, root));
    await Promise.all([hooksReady(), startMetacontroller()]);
    await applyAll(objects.filter(isController).map(onLoopback));
    return environment;
  },
};

export const placed = {
  ...ours,
  name: 'tailnet-lb, placed',
  start: (tailnet) => ours.start(tailnet, { PROXY_PLACEMENT: 'operator' }),
};

export const released = {
  ...ours,
  name: 'version 0.1',
  start: (tailnet) => ours.start(tailnet, {}, process.env.RELEASED_SOURCE),
};

/** Those of the one hook process, which runs in no pod here. */
export const hookCalls = () => hookCallsAt([`${HOOKS_URL}/metrics`]);

/** Any change to a controller restarts it, and it then syncs every object. */
export const changeSyncWebhook = (kind, name, webhook) =>
  kube.patch(ref(kind, name), { spec: { hooks: { sync: { webhook } } } });
