// What the dialer adds to a proxy's pod.
import type { V1Container } from '@kubernetes/client-node';
import { DIALER_FILE, RESOLVED_FILE, RuleFile, RULES_DIRECTORY, type DialerConfig } from '../model/dialer.js';
import type { Settings } from '../model/generated.js';
import { Annotation } from '../model/keys.js';
import { variables } from './environment.js';
import type { Blueprint, Workload } from './program.js';
import { lockedDown } from './security.js';
import { drainOf } from './drain.js';
import { CONFIG_DIRECTORY, dialerMounts } from './volumes.js';

/** The image name in the manifests. Used when the hooks have no Deployment to read their own image from. */
const LOCAL_IMAGE = 'tailnet-lb:dev';
/** Time for every node to stop sending a pod new connections, and for clients to forget its address. */
const DRAIN_SECONDS = 10;

/**
 * Adds routing rules, after tailscaled's own, that make any other forwarded packet unroutable. So traffic for an
 * address that has left the tailnet cannot leak out through the pod's default route.
 */
const ONLY_TO_TAILNET = [
  'rule() { ip $family rule | grep -q "^$1:" || ip $family rule add priority "$@"; }',
  'for family in -4 -6; do',
  '  [ $family = -4 ] || grep -qs . /proc/net/if_inet6 || continue',
  '  ip $family route replace unreachable default table 53',
  '  rule 5300 iif lo lookup main',
  '  rule 5301 iif tailscale0 lookup main',
  '  rule 5302 lookup 53',
  'done',
].join('\n');

/** With `gates`, the pod is ready only while its target is on the tailnet. */
export function withDialer(workload: Workload, config: DialerConfig, { gates }: { gates: boolean }): Workload {
  const { way } = config;
  const inKernel: Partial<Workload> = {
    installsRules: RuleFile.ports,
    networkSetup: { script: ONLY_TO_TAILNET, args: [] },
    env: {
      ...workload.env,
      TS_EGRESS_PROXIES_CONFIG_PATH: RULES_DIRECTORY,
      TS_INGRESS_PROXIES_CONFIG_PATH: way === 'addresses' ? `${RULES_DIRECTORY}/${RuleFile.addresses}` : undefined,
    },
  };
  return {
    ...workload,
    ...(way === 'relay' ? { lowPorts: true } : inKernel),
    dialer: { gates },
    configure: (ordinal) => ({ ...workload.configure(ordinal), dialer: config }),
    podAnnotations: { ...workload.podAnnotations, [Annotation.dialer]: way },
    drainSeconds: DRAIN_SECONDS,
    sidecars: (blueprint) => [container(blueprint, gates)],
  };
}

export function ownImage(settings: Settings): string {
  return settings.DIALER_IMAGE ?? LOCAL_IMAGE;
}

function container(blueprint: Blueprint, gates: boolean): V1Container {
  const { settings, proxyClass } = blueprint;
  return {
    name: 'dialer',
    image: ownImage(settings),
    args: ['dial', `${CONFIG_DIRECTORY}/${DIALER_FILE}`, '$(POD_IPS)'],
    env: variables({}),
    // An exec probe, because a network probe would be forwarded to the target.
    readinessProbe: gates
      ? { exec: { command: ['test', '-e', RESOLVED_FILE] }, periodSeconds: 2, failureThreshold: 2, timeoutSeconds: 3 }
      : undefined,
    lifecycle: drainOf(blueprint),
    resources: { requests: { cpu: '10m', memory: '48Mi' } },
    securityContext: { ...lockedDown(), runAsNonRoot: proxyClass?.statefulSet?.pod?.securityContext?.runAsUser !== 0 },
    volumeMounts: dialerMounts(blueprint),
  };
}
