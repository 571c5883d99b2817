// Restores that go wrong, and credentials for another tailnet. None may cost a device.
import { writeFile } from 'node:fs/promises';
import t from 'tap';
import { inClusterDirectory, inRepository, kube, kubectl, ref, run } from './support/cluster.js';
import { consistently, eventually } from './support/eventually.js';
import {
  exposureOf,
  fetched,
  hasCondition,
  hookPods,
  HOOKS_USER,
  hookUrl,
  install,
  proxyOf,
  setUp,
} from './support/product.js';
import { answers, APP, becomes, expose, runOf, serving, together } from './support/scenarios.js';
import { startTailnet } from './support/tailnet.js';
import { createNamespace, gone, startApp } from './support/workloads.js';

const { tailnet, client } = await setUp(t);
const namespace = await createNamespace('restores');
await startApp(namespace, APP);

const PROXY_KINDS = 'statefulsets,secrets,serviceaccounts,roles,rolebindings';
const cli = (...args) => run('env', ['-u', 'NODE_OPTIONS', process.execPath, inRepository('dist/main.js'), ...args]);
const nameOf = async (id) => (await tailnet.devices()).find(({ nodeId }) => nodeId === id)?.name;

async function exportOf(service) {
  const selector = ['-n', namespace, '-l', `tailnet-lb.dev/proxy=${await proxyOf(service)}`];
  return { selector, text: await kubectl(['get', PROXY_KINDS, ...selector, '-o', 'json']) };
}

/** Loses a proxy as a lost cluster would, applies a plain export of it, and waits until it serves as a new device. */
async function restorePlainly(name) {
  const before = await expose(namespace, name);
  const { selector, text } = await exportOf(before.service);
  const file = inClusterDirectory(`${name}.json`);
  await writeFile(file, text);
  await kube.delete(before.service, { propagationPolicy: 'Orphan' });
  await gone(before.service, 90);
  await kube.delete(exposureOf(before.service), { propagationPolicy: 'Orphan' });
  await gone(exposureOf(before.service), 90);
  await kubectl(['delete', PROXY_KINDS, ...selector]);
  await gone(before.pod);

  const secrets = JSON.parse(text).items.filter(({ kind }) => kind === 'Secret');
  for (const secret of secrets) await kube.create({ ...secret, metadata: { ...secret.metadata, resourceVersion: '' } });
  for (const secret of secrets) await gone(secret, 90);
  const after = await expose(namespace, name);
  return { before, after, file };
}

together(t, 'restores', {
  async 'a copy in another namespace does not start'(t) {
    const original = await expose(namespace, 'copied');
    const elsewhere = await createNamespace('copy');
    const { items } = JSON.parse((await exportOf(original.service)).text.replaceAll(namespace, elsewhere));
    for (const { metadata, ...object } of items) {
      const { name, labels, annotations } = metadata;
      await kube.create({ ...object, metadata: { name, labels, annotations, namespace: elsewhere } });
    }
    const refusal = await eventually('its pod is refused', async () =>
      (await kube.list(ref('Event'), { namespace: elsewhere })).find(
        // The StatefulSet may first fail because its ServiceAccount has not been copied yet.
        ({ reason, message }) => reason === 'FailedCreate' && !/service account/.test(message),
      ),
    );
    t.match(refusal.message, /a copy of another namespace's tailnet-lb proxy/);
    t.strictSame(await kube.list(ref('Pod'), { namespace: elsewhere }), []);
    t.match(await fetched(client, `http://${original.ip}/`), { name: APP });
    await kube.delete(ref('Namespace', elsewhere));
  },

  async 'after a plain export was applied, restore gives the device back'(t) {
    const { before, after, file } = await restorePlainly('kept');
    t.not(after.id, before.id, 'Kubernetes deleted the restored Secrets');
    t.match(await cli('restore', '-f', file), /restored/);
    await becomes(t, 'the old device serves', async () => (await serving(after.service)).ip, before.ip, 90);
    t.match(await fetched(client, `http://${before.hostname}/`), { name: APP });
    await becomes(t, 'the new device is deleted', () => nameOf(after.id), undefined);
  },

  async 'or sweep deletes the old device, and gives its name to the new one'(t) {
    const { before, after, file } = await restorePlainly('swept');
    t.equal(after.hostname, `swept-1.${tailnet.domain}`);
    await cli('sweep', '--delete', '-f', file);
    t.strictSame([await nameOf(before.id), await nameOf(after.id)], [undefined, before.hostname]);
    await becomes(
      t,
      'the Service shows the name',
      async () => (await serving(after.service)).hostname,
      before.hostname,
    );
  },
});

t.test("another tailnet's server and credentials change nothing, and say so", async (t) => {
  const spec = { exitNode: true };
  const connector = await kube.create({ ...ref('Connector', 'exit'), spec });
  const [web, doomed] = await Promise.all(['web', 'doomed'].map((name) => expose(namespace, name)));
  await eventually('the Connector has a device', async () => (await kube.get(connector)).status?.devices);
  const other = await startTailnet();
  t.teardown(() => other.stop());

  await install({ OPERATOR_LOGIN_SERVER: other.url });
  const told = new RegExp(`another tailnet.*REPLACE_DEVICES_FOR=${other.url}`);
  await hasCondition(web.service, 'ProxyCreated', told);
  await kube.delete(doomed.service);
  await hasCondition(exposureOf(doomed.service), 'ProxyFailed', told);
  await consistently('it serves', () => answers(client, `http://${web.ip}/`));
  t.strictSame(runOf(await kube.get(web.pod)), runOf(web.pod));
  t.strictSame([await other.keys(), await other.devices()], [[], []]);
  t.match(await cli('doctor').catch(({ stdout }) => stdout), /^problem +Tailnet .*another tailnet/m);
  for (const pod of await hookPods())
    t.match(await (await fetch(hookUrl(pod, '/metrics'))).text(), /^tailnet_lb_credentials_for_other_tailnet 1$/m);

  t.ok((await kube.get(connector)).metadata.annotations['tailnet-lb.dev/device-missed'], 'the hooks may annotate it');
  const edit = ['patch', 'connector', 'exit', '--type=merge', '-p', '{"spec":{"tags":["tag:web"]}}'];
  await t.rejects(kubectl([...edit, `--as=${HOOKS_USER}`]), /may change only the annotation/);

  await install({ OPERATOR_LOGIN_SERVER: tailnet.url });
  await gone(exposureOf(doomed.service));
  t.equal(await nameOf(doomed.id), undefined, 'the deletion that waited is done');
  t.has(await serving(web.service), { id: web.id });
});
