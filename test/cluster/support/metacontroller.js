// Runs Metacontroller, or its stand-in, on the node with the role, flags and environment that the project ships.
import { readFile, writeFile } from 'node:fs/promises';
import { parse, parseAllDocuments } from 'yaml';
import { serviceAccountUser } from './audit.js';
import {
  daemonRuns,
  inClusterDirectory,
  inRepository,
  installCrds,
  kube,
  kubectl,
  ref,
  startDaemon,
  stopDaemon,
} from './cluster.js';
import { eventually } from './eventually.js';

const NAME = 'metacontroller';
const HEALTH_ADDRESS = '127.0.0.1:18081';

export const METACONTROLLER_USER = serviceAccountUser(NAME, NAME);
export const metacontrollerIsReal = Boolean(process.env.METACONTROLLER_BIN);

const readManifest = (name) => readFile(inRepository(`manifests/metacontroller/${name}`), 'utf8');

async function grantShippedRole() {
  const objects = parseAllDocuments(await readManifest('role.yaml')).map((document) => document.toJS());
  const role = objects.find((object) => object?.kind === 'ClusterRole');
  await kube.apply(ref('Namespace', NAME));
  await kube.apply(ref('ServiceAccount', NAME, NAME));
  for (const object of objects.filter(Boolean)) await kube.apply(object);
  await kube.apply({
    ...ref('ClusterRoleBinding', 'metacontroller-under-test'),
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: role.metadata.name },
    subjects: [{ kind: 'ServiceAccount', name: NAME, namespace: NAME }],
  });
}

async function writeKubeconfig() {
  const config = parse(await readFile(inClusterDirectory('admin.kubeconfig'), 'utf8'));
  config.users[0].user.token = (await kubectl(['create', 'token', NAME, '--namespace', NAME, '--duration=24h'])).trim();
  const path = inClusterDirectory(`${NAME}.kubeconfig`);
  await writeFile(path, JSON.stringify(config));
  return path;
}

/** Installs and starts it, unless it already runs. It keeps running for later test files. */
export async function startMetacontroller() {
  console.log(`# Metacontroller: ${metacontrollerIsReal ? 'the REAL one' : 'the STAND-IN'}`);
  if (await daemonRuns(NAME)) return;
  await installCrds(metacontrollerIsReal ? process.env.METACONTROLLER_CRDS : inRepository('test/stand-in/crds.yaml'));
  await grantShippedRole();
  const program = metacontrollerIsReal
    ? [process.env.METACONTROLLER_BIN]
    : [process.execPath, inRepository('test/stand-in/main.js')];
  const { commandArgs, env } = parse(await readManifest('values.yaml'));
  const flags = [...commandArgs, `--health-probe-bind-address=${HEALTH_ADDRESS}`];
  const variables = [...env.map(({ name, value }) => `${name}=${value}`), `KUBECONFIG=${await writeKubeconfig()}`];
  await startDaemon(NAME, ['env', ...variables, ...program, ...flags]);
  await eventually(
    `Metacontroller is ready (see ${inClusterDirectory(`logs/${NAME}.log`)})`,
    async () => (await fetch(`http://${HEALTH_ADDRESS}/readyz`)).ok,
  );
}

export const stopMetacontroller = () => stopDaemon(NAME);
export const killMetacontroller = () => stopDaemon(NAME, 'KILL');
