// What the forwarder, stock nginx, adds to a proxy: a container in its pod, and the Secret that holds its config.
import type { V1Container, V1Secret } from '@kubernetes/client-node';
import { Annotation } from '../../model/keys.js';
import type { ChildOf } from '../../model/objects.js';
import { emptySecret } from '../children.js';
import type { ProxyIdentity } from '../identity.js';
import type { ObservedProxy } from '../observe.js';
import type { Blueprint, Workload } from '../program.js';
import { encode, readKey } from '../secret-data.js';
import { lockedDown, NOBODY, TOKEN_DIRECTORY } from '../security.js';
import { sidecarDrainOf } from '../drain.js';
import { SCRIPT, STARTED_FILE } from './script.js';

const FORWARDER_USER = NOBODY - 2;
const CONFIG_DIRECTORY = '/etc/forwarder';
export const FORWARDER_FILE = 'stream.conf';
const DATA_DIRECTORY = '/tmp';

export function forwarderSecretName(proxy: string): string {
  return `${proxy}-forwarder`;
}

export function forwarderSecret(identity: ProxyIdentity, config: string): ChildOf<V1Secret> {
  return {
    ...emptySecret(identity, forwarderSecretName(identity.name), {}),
    data: { [FORWARDER_FILE]: encode(config) },
  };
}

export function storedForwarderConfig({ identity, children }: ObservedProxy): string | undefined {
  return readKey(children.find('Secret', forwarderSecretName(identity.name), identity.namespace), FORWARDER_FILE);
}

export function withForwarder(workload: Workload, identity: ProxyIdentity): Workload {
  return {
    ...workload,
    hasForwarder: true,
    // Whatever the ports are, so that a new one restarts no pod.
    lowPorts: true,
    podAnnotations: { ...workload.podAnnotations, [Annotation.forwarder]: 'true' },
    volumes: [
      ...(workload.volumes ?? []),
      // Optional, so that the kubelet empties it once the Secret is gone, and a pod that outlives it stops forwarding.
      { name: 'forwarder', secret: { secretName: forwarderSecretName(identity.name), optional: true } },
      { name: 'forwarder-data', emptyDir: {} },
      { name: 'forwarder-no-token', emptyDir: {} },
    ],
    sidecars: (blueprint) => [...(workload.sidecars?.(blueprint) ?? []), container(blueprint)],
  };
}

function container(blueprint: Blueprint): V1Container {
  const { settings, proxyClass } = blueprint;
  const runAsUser = proxyClass?.statefulSet?.pod?.clusterAssignsUser ? undefined : FORWARDER_USER;
  const args = [`${CONFIG_DIRECTORY}/${FORWARDER_FILE}`, DATA_DIRECTORY, '/etc/resolv.conf'];
  return {
    name: 'forwarder',
    image: settings.FORWARDER_IMAGE,
    command: ['/bin/sh', '-c', SCRIPT, 'forwarder', ...args],
    startupProbe: {
      exec: { command: ['test', '-e', `${DATA_DIRECTORY}/${STARTED_FILE}`] },
      periodSeconds: 1,
      timeoutSeconds: 3,
      failureThreshold: 120,
    },
    lifecycle: sidecarDrainOf(blueprint),
    resources: { requests: { cpu: '10m', memory: '16Mi' } },
    securityContext: { ...lockedDown(), runAsNonRoot: true, runAsUser },
    volumeMounts: [
      { name: 'forwarder', mountPath: CONFIG_DIRECTORY, readOnly: true },
      { name: 'forwarder-data', mountPath: DATA_DIRECTORY },
      // An empty volume here stops Kubernetes from mounting the token, with which nginx could read the device's keys.
      { name: 'forwarder-no-token', mountPath: TOKEN_DIRECTORY, readOnly: true },
    ],
  };
}
