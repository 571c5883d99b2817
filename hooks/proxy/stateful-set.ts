import type {
  V1PodSecurityContext,
  V1PodSpec,
  V1StatefulSet,
  V1StatefulSetSpec,
  V1TopologySpreadConstraint,
} from '@kubernetes/client-node';
import { Annotation, Label } from '../model/keys.js';
import type { Child, ChildOf } from '../model/objects.js';
import { drainSecondsOf } from './drain.js';
import { metadataOf, selectorOf } from './identity.js';
import { setupContainer } from './network-setup.js';
import type { Blueprint, Workload } from './program.js';
import { pullSecrets } from './pull-secrets.js';
import { podSecurity } from './security.js';
import { proxyVolumes } from './volumes.js';

/** The termination grace period, on top of any time to drain. */
const STOP_SECONDS = 30;

export type ProxySet = ChildOf<V1StatefulSet> & { spec: V1StatefulSetSpec };

export function setIn(children: Child[]): ProxySet | undefined {
  return children.find((child): child is ProxySet => child.kind === 'StatefulSet');
}

export function statefulSet(blueprint: Blueprint): ProxySet {
  const { identity, workload, proxyClass } = blueprint;
  const fromClass = proxyClass?.statefulSet;
  const annotations = present({
    ...fromClass?.annotations,
    ...workload.annotations,
    [Annotation.lastClass]: proxyClass && JSON.stringify(proxyClass),
  });
  return {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: { ...metadataOf(identity, identity.name, fromClass?.labels), annotations },
    spec: {
      replicas: blueprint.pods,
      serviceName: identity.name,
      // With OrderedReady, one pod that cannot log in would block the others and every later update.
      podManagementPolicy: 'Parallel',
      selector: selectorOf(identity),
      template: {
        metadata: {
          labels: {
            ...workload.podMetadata?.labels,
            ...fromClass?.pod?.labels,
            ...workload.podLabels,
            ...identity.labels,
            [Label.namespace]: identity.namespace.toUpperCase(),
          },
          annotations: present({
            ...workload.podMetadata?.annotations,
            ...fromClass?.pod?.annotations,
            ...workload.podAnnotations,
          }),
        },
        spec: podSpec(blueprint),
      },
    },
  };
}

function podSpec(blueprint: Blueprint): V1PodSpec {
  const { identity, program, settings, workload, proxyClass } = blueprint;
  const fromClass = proxyClass?.statefulSet?.pod ?? {};
  const drain = drainSecondsOf(blueprint);
  const spread: V1TopologySpreadConstraint = {
    maxSkew: 1,
    topologyKey: 'kubernetes.io/hostname',
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector: selectorOf(identity),
  };
  return {
    serviceAccountName: workload.account ?? identity.name,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: drain > 0 ? drain + STOP_SECONDS : undefined,
    securityContext: withLowPorts(workload, podSecurity(workload.mode, fromClass)),
    initContainers: workload.mode === 'kernel' ? [setupContainer(blueprint)] : undefined,
    containers: [program.container(blueprint), ...(workload.sidecars?.(blueprint) ?? [])],
    volumes: [...proxyVolumes(blueprint), ...(program.volumes?.(blueprint) ?? []), ...(workload.volumes ?? [])],
    nodeName: fromClass.nodeName,
    nodeSelector: { 'kubernetes.io/os': 'linux', ...fromClass.nodeSelector },
    affinity: fromClass.affinity,
    tolerations: fromClass.tolerations,
    topologySpreadConstraints: fromClass.topologySpreadConstraints ?? [spread],
    priorityClassName: fromClass.priorityClassName ?? settings.PROXY_PRIORITY_CLASS_NAME,
    imagePullSecrets: pullSecrets(identity.namespace, settings, fromClass.imagePullSecrets),
    dnsPolicy: fromClass.dnsPolicy,
    dnsConfig: fromClass.dnsConfig,
  };
}

/** Pod Security counts this sysctl as safe, even at the level `restricted`. */
function withLowPorts({ lowPorts }: Workload, security: V1PodSecurityContext): V1PodSecurityContext {
  if (!lowPorts) return security;
  const name = 'net.ipv4.ip_unprivileged_port_start';
  const others = security.sysctls?.filter((sysctl) => sysctl.name !== name) ?? [];
  return { ...security, sysctls: [...others, { name, value: '0' }] };
}

function present(map: Record<string, string | undefined>): Record<string, string> | undefined {
  const entries = Object.entries(map).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
