import type { V1Container, V1ResourceRequirements } from '@kubernetes/client-node';
import { SOCKET } from '../../model/dialer.js';
import { drainOf } from '../drain.js';
import { variables } from '../environment.js';
import { imageOf } from '../image.js';
import { HEALTH_PORT, WIREGUARD_PORT, type Blueprint, type Workload } from '../program.js';
import { parseQuantity } from '../quantity.js';
import { resourcesOf } from '../resources.js';
import { proxySecurity } from '../security.js';
import { CONFIG_DIRECTORY, proxyMounts } from '../volumes.js';
import { ConfigFile } from './config.js';
import { handshakeHooks, PEERS_MOUNT, startsHandshakes } from './handshakes.js';
import { readinessProbe, startupProbe } from './probes.js';

const DEBUG_PORT = 9001;
/** A pod with a dialer receives the downloads, which holds more memory than sending them. */
const MEMORY_TARGET = { sending: '170MiB', receiving: '256MiB' };
export const STAGING_ACME = 'https://acme-staging-v02.api.letsencrypt.org/directory';

export function container(blueprint: Blueprint): V1Container {
  const { settings, workload, proxyClass } = blueprint;
  const { metrics, statefulSet, staticEndpoints, useLetsEncryptStagingEnvironment } = proxyClass ?? {};
  const fromClass = statefulSet?.pod?.tailscaleContainer ?? {};
  const debug = fromClass.debug?.enable;
  const resources = resourcesOf(fromClass, '48Mi');
  const handshakes = startsHandshakes(blueprint);
  const env = {
    TS_KUBE_SECRET: '$(POD_NAME)',
    TS_EXPERIMENTAL_VERSIONED_CONFIG_DIR: CONFIG_DIRECTORY,
    TS_SERVE_CONFIG: `${CONFIG_DIRECTORY}/${ConfigFile.serve}`,
    TS_SOCKET: SOCKET,
    TS_USERSPACE: String(workload.mode === 'userspace'),
    TS_ENABLE_HEALTH_CHECK: 'true',
    // Listen on the pod IP only: in userspace mode, peers on the tailnet can reach whatever listens on loopback.
    TS_LOCAL_ADDR_PORT: `$(POD_IP):${HEALTH_PORT}`,
    TS_ENABLE_METRICS: metrics?.enable ? 'true' : undefined,
    TS_TAILSCALED_EXTRA_ARGS: debug ? `--debug=[$(POD_IP)]:${DEBUG_PORT}` : undefined,
    TS_DEBUG_FIREWALL_MODE: workload.mode === 'kernel' ? settings.PROXY_FIREWALL_MODE : undefined,
    TS_DEBUG_ACME_DIRECTORY_URL: useLetsEncryptStagingEnvironment ? STAGING_ACME : undefined,
    // A random port could be one that the forwarder needs.
    PORT: (staticEndpoints ?? workload.hasForwarder) ? String(WIREGUARD_PORT) : undefined,
    GOMEMLIMIT: memoryTarget(workload, resources),
    ...workload.env,
  };
  return {
    name: 'tailscaled',
    image: imageOf(blueprint),
    imagePullPolicy: fromClass.imagePullPolicy,
    env: variables(env, fromClass.env),
    ports: [
      { name: 'metrics', containerPort: HEALTH_PORT, protocol: 'TCP' },
      ...(debug ? [{ name: 'debug', containerPort: DEBUG_PORT, protocol: 'TCP' }] : []),
    ],
    startupProbe: startupProbe(blueprint),
    readinessProbe: readinessProbe(blueprint, handshakes),
    lifecycle: handshakes ? handshakeHooks(blueprint) : drainOf(blueprint),
    resources,
    securityContext: proxySecurity(workload.mode, fromClass.securityContext),
    volumeMounts: [...proxyMounts(blueprint), ...(handshakes ? [PEERS_MOUNT] : [])],
  };
}

/**
 * In userspace mode tailscaled gives each packet in flight 64 KiB, and its heap grows to twice that. Near this target,
 * Go collects garbage sooner, which also slows the sender. UDP flows hold memory that no collection frees, so a proxy
 * with a forwarder gets a target only from a memory limit.
 */
function memoryTarget(
  { mode, hasForwarder, dialer }: Workload,
  { limits }: V1ResourceRequirements,
): string | undefined {
  if (mode !== 'userspace') return undefined;
  const limit = parseQuantity(limits?.memory)?.milli;
  if (limit) return String((limit * 3n) / 4000n);
  return hasForwarder ? undefined : MEMORY_TARGET[dialer ? 'receiving' : 'sending'];
}
