// Namespaces, pods and Services for tests to work with.
import assert from 'node:assert/strict';
import { kube, kubectl, ref } from './cluster.js';
import { eventually } from './eventually.js';

export const APP_IMAGE = 'local.test/app:1';

/** What the restricted Pod Security level asks of a container. */
export const RESTRICTED = {
  runAsNonRoot: true,
  runAsUser: 65532,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

/** Makes a namespace whose name starts with `prefix`, enforcing a Pod Security level, and returns its name. */
export async function createNamespace(prefix, { level = 'restricted', labels } = {}) {
  const { metadata } = await kube.create({
    ...ref('Namespace'),
    metadata: { generateName: `${prefix}-`, labels: { 'pod-security.kubernetes.io/enforce': level, ...labels } },
  });
  await eventually(`${metadata.name} can run pods`, () => kube.get(ref('ServiceAccount', 'default', metadata.name)));
  return metadata.name;
}

/** Waits until a pod exists and is ready, and returns it. */
export const podReady = (namespace, name, seconds = 90) =>
  eventually(
    `pod ${namespace}/${name} is ready`,
    async () => {
      const pod = await kube.get(ref('Pod', name, namespace));
      assert(pod, 'there is no such pod');
      assert(!pod.metadata.deletionTimestamp, 'it is being deleted');
      const { conditions = [], containerStatuses } = pod.status;
      const ready = conditions.some(({ type, status }) => type === 'Ready' && status === 'True');
      assert(ready, JSON.stringify(containerStatuses?.map(({ state }) => state) ?? conditions));
      return pod;
    },
    seconds,
  );

/** Waits until the object no longer exists. */
export const gone = (reference, seconds) =>
  eventually(
    `${reference.kind} ${reference.metadata.name} is gone`,
    async () => {
      const object = await kube.get(reference);
      assert(!object, `it has the finalizers [${object?.metadata.finalizers ?? ''}]`);
      return true;
    },
    seconds,
  );

/** Runs one restricted container, labelled `app: NAME`, until it is ready. By default it idles, for `execIn`. */
export async function startPod(namespace, name, container = { command: ['sleep', 'inf'] }, spec = {}) {
  await kube.apply({
    ...ref('Pod'),
    metadata: { name, namespace, labels: { app: name } },
    spec: {
      terminationGracePeriodSeconds: 1,
      containers: [{ name: 'main', image: APP_IMAGE, securityContext: RESTRICTED, ...container }],
      ...spec,
    },
  });
  return podReady(namespace, name);
}

/** Runs a command, given as a list, in a pod and returns its output. */
export const execIn = (namespace, pod, command, options) =>
  kubectl(['exec', '--namespace', namespace, pod, '--', ...command], options);

export const APP_PORTS = { http: 8080, https: 8443, udp: 5353, proxy: 8090 };

/** A Service for the app of the same name, on port 80 unless `spec` says otherwise. Not yet applied. */
export const serviceFor = (namespace, name, { spec, ...metadata } = {}) => ({
  ...ref('Service'),
  metadata: { name, namespace, ...metadata },
  spec: { selector: { app: name }, ports: [{ name: 'http', port: 80, targetPort: APP_PORTS.http }], ...spec },
});

/**
 * Runs `tailnet app` on APP_PORTS behind a Service, and returns both. `service` holds that Service's `annotations`,
 * `labels` and `spec`. One pod can back many Services: apply `serviceFor(namespace, other, { spec: { selector } })`.
 */
export async function startApp(namespace, name, service) {
  const args = ['app', `--name=${name}`, ...Object.entries(APP_PORTS).map(([flag, port]) => `--${flag}=${port}`)];
  const readinessProbe = { httpGet: { port: APP_PORTS.http }, periodSeconds: 1, timeoutSeconds: 10 };
  const pod = await startPod(namespace, name, { args, readinessProbe });
  return { pod, service: await kube.apply(serviceFor(namespace, name, service)) };
}
