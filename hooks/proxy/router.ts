// What the router adds to a proxy's pod: Caddy, and the agent that identifies callers for it.
import type { V1Container, V1Probe, V1ServicePort } from '@kubernetes/client-node';
import { AGENT_CONFIG_DIRECTORY, AGENT_FILE, METRICS_PORT, SHARED_DIRECTORY, STARTED_FILE } from '../model/agent.js';
import { SOCKET_DIRECTORY } from '../model/dialer.js';
import { Annotation } from '../model/keys.js';
import { CONFIG_DIRECTORY, CONFIG_FILE, PROBE_PORT } from '../router/caddy.js';
import { ownImage } from './dialer.js';
import { sidecarDrainOf } from './drain.js';
import { variables } from './environment.js';
import type { ProxyIdentity } from './identity.js';
import type { Blueprint, Workload } from './program.js';
import { pullSecrets } from './pull-secrets.js';
import { findIdentityProblem } from './router-image.js';
import { lockedDown, NOBODY, TOKEN_DIRECTORY } from './security.js';

/** Must differ from tailscaled's uid, since that user may control the daemon. */
const ROUTER_USER = NOBODY - 1;
/** Differs from the router's too, which may fetch the device's certificate. */
const AGENT_USER = NOBODY - 2;
const IS_CURRENT: V1Probe = { httpGet: { path: '/', port: PROBE_PORT }, timeoutSeconds: 3 };

/**
 * Waits up to 10 s for Caddy to listen. Caddy never loads a config that changes between its first read and then, and the
 * kubelet refreshes a pod's files as soon as its last postStart hook has ended.
 */
const AWAIT_CADDY = `for i in $(seq 100); do
grep -qsi ':${PROBE_PORT.toString(16)} 0*:0000 0A' /proc/net/tcp /proc/net/tcp6 && break
sleep .1; done`;

export const ROUTER_CONTAINER = 'router';
export const AGENT_CONTAINER = 'agent';
export const METRICS_FLAG = '--metrics';
const METRICS_PORT_NAME = 'router-metrics';
const SHARED_MOUNTS = [
  { name: 'router-data', mountPath: SHARED_DIRECTORY },
  { name: 'socket', mountPath: SOCKET_DIRECTORY },
  // An empty volume here stops Kubernetes from mounting the token, with which the device's keys can be read.
  { name: 'no-token', mountPath: TOKEN_DIRECTORY, readOnly: true },
];

export function routerSecretName(proxy: string): string {
  return `${proxy}-router`;
}

export function withRouter(workload: Workload, { name }: ProxyIdentity): Workload {
  return {
    ...workload,
    hasRouter: true,
    env: { ...workload.env, TS_PERMIT_CERT_UID: String(ROUTER_USER) },
    podAnnotations: { ...workload.podAnnotations, [Annotation.routed]: 'true' },
    volumes: [
      ...(workload.volumes ?? []),
      { name: 'router', secret: { secretName: routerSecretName(name) } },
      // The agent needs no certificate's key.
      {
        name: 'agent',
        secret: { secretName: routerSecretName(name), items: [{ key: AGENT_FILE, path: AGENT_FILE }], optional: true },
      },
      { name: 'router-data', emptyDir: {} },
      { name: 'no-token', emptyDir: {} },
    ],
    sidecars: (blueprint) => [
      ...(workload.sidecars?.(blueprint) ?? []),
      container(blueprint),
      ...(canPullAgent(blueprint) ? [agentContainer(blueprint)] : []),
    ],
  };
}

function container(blueprint: Blueprint): V1Container {
  const { settings, proxyClass } = blueprint;
  const runAsUser = proxyClass?.statefulSet?.pod?.clusterAssignsUser ? undefined : ROUTER_USER;
  return {
    name: ROUTER_CONTAINER,
    image: settings.ROUTER_IMAGE,
    command: ['caddy', 'run', '--config', `${CONFIG_DIRECTORY}/${CONFIG_FILE}`, '--watch'],
    env: variables({ XDG_CONFIG_HOME: SHARED_DIRECTORY, XDG_DATA_HOME: SHARED_DIRECTORY }),
    startupProbe: { ...IS_CURRENT, periodSeconds: 1, failureThreshold: 120 },
    // Restart Caddy if its config stays stale: after one failed read, it never watches the file again.
    livenessProbe: { ...IS_CURRENT, periodSeconds: 5, failureThreshold: 24 },
    lifecycle: sidecarDrainOf(blueprint),
    resources: { requests: { cpu: '10m', memory: '48Mi' } },
    // The stock Caddy binary has this file capability, and cannot start without it.
    securityContext: { ...lockedDown(['NET_BIND_SERVICE']), runAsNonRoot: true, runAsUser },
    volumeMounts: [{ name: 'router', mountPath: CONFIG_DIRECTORY, readOnly: true }, ...SHARED_MOUNTS],
  };
}

/** If the hooks need a pull Secret, so does the agent. Without one it is left out, or the pod would never be ready. */
function canPullAgent({ identity, settings, proxyClass }: Blueprint): boolean {
  const given = proxyClass?.statefulSet?.pod?.imagePullSecrets;
  return !settings.IMAGE_PULL_SECRETS?.length || pullSecrets(identity.namespace, settings, given) !== undefined;
}

/** What a router adds to the ports of its proxy's metrics Service. */
export function routerMetricsPorts(blueprint: Blueprint): V1ServicePort[] {
  const hasAgent = blueprint.workload.hasRouter === true && canPullAgent(blueprint);
  return hasAgent ? [{ name: METRICS_PORT_NAME, port: METRICS_PORT, protocol: 'TCP' }] : [];
}

function agentContainer(blueprint: Blueprint): V1Container {
  const { settings, proxyClass } = blueprint;
  const runAsUser = proxyClass?.statefulSet?.pod?.clusterAssignsUser ? undefined : AGENT_USER;
  const counts = proxyClass?.metrics?.enable === true;
  const hasStarted = { command: ['test', '-e', `${SHARED_DIRECTORY}/${STARTED_FILE}`] };
  return {
    name: AGENT_CONTAINER,
    image: ownImage(settings),
    args: [
      'agent',
      ...(findIdentityProblem(settings.ROUTER_IMAGE) ? ['--no-identity'] : []),
      ...(counts ? [METRICS_FLAG] : []),
    ],
    env: counts ? variables({}) : undefined,
    ports: counts ? [{ name: METRICS_PORT_NAME, containerPort: METRICS_PORT, protocol: 'TCP' }] : undefined,
    startupProbe: { exec: hasStarted, periodSeconds: 1, failureThreshold: 120, timeoutSeconds: 3 },
    lifecycle: { postStart: { exec: { command: ['/bin/sh', '-c', AWAIT_CADDY] } }, ...sidecarDrainOf(blueprint) },
    resources: { requests: { cpu: '10m', memory: '32Mi' } },
    securityContext: { ...lockedDown(), runAsNonRoot: true, runAsUser },
    volumeMounts: [{ name: 'agent', mountPath: AGENT_CONFIG_DIRECTORY, readOnly: true }, ...SHARED_MOUNTS],
  };
}
