// The official operator as one side of a trial, with the CRDs, roles and settings of its own static manifest.
import { mkdtemp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { serviceAccountUser } from '../../cluster/support/audit.js';
import { inClusterDirectory, startDaemon } from '../../cluster/support/cluster.js';
import { applyAll, commandWith, environmentOf, objectsIn } from './side.js';

const MANIFEST = 'cmd/k8s-operator/deploy/manifests/operator.yaml';

export const peer = {
  name: 'Official operator',
  daemons: ['operator'],
  users: [serviceAccountUser('tailscale', 'operator')],
  configSecretOf: (statefulSet) => `${statefulSet}-0`,

  async start(tailnet) {
    const objects = objectsIn(await readFile(join(process.env.BENCH_PEER_SOURCE, MANIFEST), 'utf8'));
    await applyAll(objects.filter(({ kind }) => kind !== 'Secret'));
    const deployment = objects.find(({ kind }) => kind === 'Deployment');
    const environment = {
      ...(await environmentOf(deployment, tailnet)),
      ...tailnet.proxyEnv,
      // No cluster DNS runs here.
      TS_KUBERNETES_READ_API_SERVER_ADDRESS_FROM_ENV: true,
      KUBERNETES_SERVICE_PORT_HTTPS: 6443,
      HOME: await mkdtemp(inClusterDirectory('state/operator-')),
    };
    await startDaemon('operator', commandWith(environment, join(process.env.TAILNET_LB_BIN, 'k8s-operator')));
    return environment;
  },
};
