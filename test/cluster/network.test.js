// What every other cluster test takes for granted, so that a broken cluster is not blamed on the product.
import t from 'tap';
import { kube, ref } from './support/cluster.js';
import { diagnoseFailures } from './support/diagnostics.js';
import { eventually } from './support/eventually.js';
import { APP_PORTS, createNamespace, execIn, serviceFor, startApp, startPod } from './support/workloads.js';

diagnoseFailures(t);
const namespace = await createNamespace('network');
t.teardown(() => kube.delete(ref('Namespace', namespace)));
const { service } = await startApp(namespace, 'web', { spec: { ipFamilyPolicy: 'RequireDualStack' } });

async function answeringApp(host) {
  const fetchFromPod = () => execIn(namespace, 'web', ['wget', '-qO-', `http://${host}/`], { seconds: 10 });
  return JSON.parse(await eventually(`${host} answers`, fetchFromPod)).name;
}

t.test('a pod reaches a Service by address and by name', async (t) => {
  const [ipv4, ipv6] = service.spec.clusterIPs;
  const externalName = `web.${namespace}.svc.cluster.local`;
  await kube.apply(serviceFor(namespace, 'headless', { spec: { clusterIP: 'None', selector: { app: 'web' } } }));
  await kube.apply({ ...ref('Service', 'alias', namespace), spec: { type: 'ExternalName', externalName } });
  for (const host of [ipv4, `[${ipv6}]`, `web.${namespace}`, `headless:${APP_PORTS.http}`, 'alias']) {
    t.equal(await answeringApp(host), 'web', host);
  }
});

t.test('Pod Security is enforced', async (t) => {
  await t.rejects(startPod(namespace, 'root', { securityContext: {} }), { code: 403, message: /PodSecurity/ });
});
