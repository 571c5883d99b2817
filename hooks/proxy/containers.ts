import { configSecretName, podName } from '../model/names.js';
import { ordinals } from '../model/objects.js';
import { ConfigFile } from './config.js';
import { variables } from './environment.js';
import { proxySecurity } from './security.js';
import type { Blueprint } from './workload.js';

export const HEALTH_PORT = 9002;
const DEBUG_PORT = 9001;
const CONFIG_ROOT = '/etc/tsconfig';
export const CONFIG_DIRECTORY = `${CONFIG_ROOT}/$(POD_NAME)`;
export const CONFIG_VOLUME = 'tailscaledconfig-';
const STAGING_ACME = 'https://acme-staging-v02.api.letsencrypt.org/directory';
const HEALTH = { httpGet: { path: '/healthz', port: HEALTH_PORT } };

const ENABLE_FORWARDING = [
  'set -e',
  'sysctl -w net.ipv4.ip_forward=1 net.ipv4.conf.all.src_valid_mark=1',
  'if [ -d /proc/sys/net/ipv6 ]; then sysctl -w net.ipv6.conf.all.forwarding=1; fi',
].join('\n');

/** Scratch space, since the root is read-only. iptables keeps its lock in /run. */
const scratch = ({ workload }: Blueprint): string[] => (workload.mode === 'kernel' ? ['tmp', 'run'] : ['tmp']);

export function proxyVolumes(blueprint: Blueprint): object[] {
  const configs = ordinals(blueprint.mounts).map((ordinal) => ({
    name: `${CONFIG_VOLUME}${ordinal}`,
    // Optional, so that scaling down leaves the template as it is and restarts no pod.
    secret: { secretName: configSecretName(blueprint.identity.name, ordinal), optional: ordinal > 0 || undefined },
  }));
  return [...configs, ...scratch(blueprint).map((name) => ({ name, emptyDir: {} }))];
}

export function proxyContainer(blueprint: Blueprint): object {
  const { identity, settings, workload } = blueprint;
  const { metrics, statefulSet, useLetsEncryptStagingEnvironment } = workload.proxyClass ?? {};
  const fromClass = statefulSet?.pod?.tailscaleContainer ?? {};
  const debug = fromClass.debug?.enable;
  const env = {
    TS_KUBE_SECRET: '$(POD_NAME)',
    TS_EXPERIMENTAL_VERSIONED_CONFIG_DIR: CONFIG_DIRECTORY,
    TS_SERVE_CONFIG: `${CONFIG_DIRECTORY}/${ConfigFile.serve}`,
    TS_USERSPACE: String(workload.mode === 'userspace'),
    TS_ENABLE_HEALTH_CHECK: 'true',
    // On the pod's address only: in userspace mode the tailnet reaches whatever listens on loopback.
    TS_LOCAL_ADDR_PORT: `$(POD_IP):${HEALTH_PORT}`,
    TS_ENABLE_METRICS: metrics?.enable ? 'true' : undefined,
    TS_TAILSCALED_EXTRA_ARGS: debug ? `--debug=[$(POD_IP)]:${DEBUG_PORT}` : undefined,
    TS_DEBUG_FIREWALL_MODE: workload.mode === 'kernel' ? settings.PROXY_FIREWALL_MODE : undefined,
    TS_DEBUG_ACME_DIRECTORY_URL: useLetsEncryptStagingEnvironment ? STAGING_ACME : undefined,
    ...workload.env,
  };
  return {
    name: 'tailscaled',
    image: fromClass.image ?? settings.PROXY_IMAGE,
    imagePullPolicy: fromClass.imagePullPolicy,
    env: variables(env, fromClass.env),
    ports: [
      { name: 'metrics', containerPort: HEALTH_PORT, protocol: 'TCP' },
      ...(debug ? [{ name: 'debug', containerPort: DEBUG_PORT, protocol: 'TCP' }] : []),
    ],
    // A proxy that met an outage while booting would wait ten minutes for a key that it does not need.
    startupProbe: { ...HEALTH, periodSeconds: 1, failureThreshold: 180 },
    readinessProbe: { ...HEALTH, periodSeconds: 5, timeoutSeconds: 3 },
    resources: fromClass.resources ?? { requests: { cpu: '10m', memory: '48Mi' } },
    securityContext: proxySecurity(workload.mode, fromClass.securityContext),
    volumeMounts: [
      ...ordinals(blueprint.mounts).map((ordinal) => ({
        name: `${CONFIG_VOLUME}${ordinal}`,
        mountPath: `${CONFIG_ROOT}/${podName(identity.name, ordinal)}`,
        readOnly: true,
      })),
      ...scratch(blueprint).map((name) => ({ name, mountPath: `/${name}` })),
    ],
  };
}

/** Only a privileged container can write sysctls. It runs for a moment, so that the proxy itself need not be one. */
export function setupContainer({ settings, workload }: Blueprint): object {
  const fromClass = workload.proxyClass?.statefulSet?.pod?.tailscaleInitContainer ?? {};
  const { script, args = [] } = workload.networkSetup ?? {};
  return {
    name: 'sysctler',
    image: fromClass.image ?? settings.PROXY_IMAGE,
    imagePullPolicy: fromClass.imagePullPolicy,
    command: ['/bin/sh', '-c', script ? `${ENABLE_FORWARDING}\n${script}` : ENABLE_FORWARDING, 'sysctler', ...args],
    env: fromClass.env && variables({}, fromClass.env),
    resources: fromClass.resources ?? { requests: { cpu: '10m', memory: '16Mi' } },
    securityContext: fromClass.securityContext ?? { privileged: true },
  };
}
