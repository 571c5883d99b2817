// What it takes to run either operator on the node as its Deployment would in a pod.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { parseAllDocuments } from 'yaml';
import { inClusterDirectory, kube, kubectl, NODE_IP, ref } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';

/** Where a pod finds its credentials. The test cluster has a /run of its own. */
const SERVICE_ACCOUNT = '/run/secrets/kubernetes.io/serviceaccount';

export const objectsIn = (yaml) => parseAllDocuments(yaml).flatMap((document) => document.toJS() ?? []);

export async function applyAll(objects) {
  for (const object of objects)
    await eventually(`${object.kind} ${object.metadata.name} is stored`, () => kube.apply(object));
  for (const { spec } of objects.filter(({ kind }) => kind === 'CustomResourceDefinition')) {
    const type = ref(`${spec.group}/${spec.versions[0].name}/${spec.names.kind}`);
    await eventually(`${type.kind} is served`, () => kube.list(type));
  }
}

async function writeInCluster(name, content) {
  await writeFile(inClusterDirectory(name), content);
  return inClusterDirectory(name);
}

/** The Deployment's own variables, with its ServiceAccount and an OAuth client of the tailnet. */
export async function environmentOf({ metadata: { namespace }, spec }, tailnet) {
  const { serviceAccountName: account, containers } = spec.template.spec;
  const token = await kubectl(['create', 'token', account, '--namespace', namespace]);
  const files = { token: token.trim(), namespace, 'ca.crt': await readFile(inClusterDirectory('server.crt')) };
  await mkdir(SERVICE_ACCOUNT, { recursive: true });
  for (const [name, content] of Object.entries(files)) await writeFile(`${SERVICE_ACCOUNT}/${name}`, content);
  return {
    ...Object.fromEntries(containers[0].env.map(({ name, value }) => [name, value ?? undefined])),
    OPERATOR_NAMESPACE: namespace,
    OPERATOR_LOGIN_SERVER: tailnet.url,
    KUBERNETES_SERVICE_HOST: NODE_IP,
    KUBERNETES_SERVICE_PORT: 6443,
    CLIENT_ID_FILE: await writeInCluster('client-id', tailnet.clientId),
    CLIENT_SECRET_FILE: await writeInCluster('client-secret', tailnet.clientSecret),
  };
}

/** A command line that runs the program with these variables and no others. */
export const commandWith = (environment, ...program) => [
  'env',
  '-i',
  ...Object.entries(environment).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`)),
  ...program,
];
