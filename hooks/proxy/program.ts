// The inputs for rendering a proxy: its workload (what it does) and its program (what runs in the pod).
import type { V1Container, V1Volume } from '@kubernetes/client-node';
import type { DialerConfig, RulesKey } from '../model/dialer.js';
import type { Options, ProxyClassSpec, Secret, Settings } from '../model/generated.js';
import type { ProxyIdentity } from './identity.js';
import type { ServeConfig } from './serve.js';

/** Where a program answers probes and scrapes. */
export const HEALTH_PORT = 9002;
/** The UDP port of a proxy with static endpoints or a forwarder. A peer relay has the usual port, 41641, for itself. */
export const WIREGUARD_PORT = 41642;

export interface Program {
  container(blueprint: Blueprint): V1Container;
  /** Volumes that only this program mounts. */
  volumes?(blueprint: Blueprint): V1Volume[];
  /** The variables that say how and where the container forwards. Changing one never waits for a rollout slot. */
  ownVariables: string[];
  /** Whether the program watches its config Secret through the API instead of mounting it. */
  watchesConfig?: boolean;
  /** Whether the program reads its auth key only at start, and never asks for another. The hooks then restart it. */
  needsRestartForKey?: boolean;
  /** Whether the program can be told its UDP port, and the endpoints that lead there. */
  takesStaticEndpoints?: boolean;
  /** The data of a replica's config Secret. `booting` is the stored config, given only while the pod is not serving. */
  configFiles(config: ReplicaConfig, login: Login, booting: StoredConfig | undefined): Record<string, string>;
  readConfig(secret: Secret): StoredConfig;
}

interface Mapping {
  TailscaleServiceIP: string;
  ClusterIP: string;
}

/** The forwarding rules of a pool's pod, by key. */
export type Mappings = Record<string, { IPv4Mapping?: Mapping; IPv6Mapping?: Mapping }>;

/** `auth` acts as the caller's tailnet identity, and `noauth` passes on the caller's own credentials. */
export type ApiServerMode = 'auth' | 'noauth';

export interface ReplicaConfig {
  hostname: string;
  /** Always written, or the last one applied would stay in force after a change of mode. */
  serve: ServeConfig;
  /** The address ranges and the Tailscale Services to advertise. */
  subnets?: string[];
  services?: string[];
  mappings?: Mappings;
  /** If unset, tailscaled keeps its last value. Images before 1.78 refuse the field. */
  appConnector?: boolean;
  /** Runs a peer relay, which also offers these `address:port` pairs. */
  relay?: { port: number; endpoints: string[] };
  /** For k8s-proxy, which serves this one Tailscale Service. */
  apiServer?: { mode: ApiServerMode; service: string | undefined; issuesCertificate: boolean };
  dialer?: DialerConfig;
  /** The `address:port` pairs at which peers can reach the replica. */
  staticEndpoints?: string[];
}

export interface Login {
  authKey: string | undefined;
  server: string | undefined;
  acceptRoutes: boolean;
  stateSecret: string;
  metrics: boolean;
}

/** A config Secret as the cluster has it. */
export interface StoredConfig {
  secret: Secret;
  authKey: string | undefined;
  /** The control server's URL. Unset for hosted Tailscale. */
  server: string | undefined;
  subnets: string[];
  services: string[];
  serve: unknown;
  mappings: Record<string, unknown>;
  staticEndpoints?: string[];
  /** The keys of the dialer's targets. */
  dialerTargets?: string[];
  /** All that a running pod acts on, as text to compare. The auth key counts only for a pod that is waiting for one. */
  content(withKey: boolean): string;
}

/** What a proxy does. The proxies of different kinds differ only in this. */
export interface Workload {
  mode: Options['mode'];
  configure: (ordinal: number) => ReplicaConfig;
  env?: Record<string, string | undefined>;
  annotations?: Record<string, string | undefined>;
  /** From the user's object. A ProxyClass's labels and annotations win over these. */
  podMetadata?: Options['podMetadata'];
  podLabels?: Record<string, string>;
  podAnnotations?: Record<string, string | undefined>;
  /** More work for the init container. The script is constant text; values reach it only as arguments. */
  networkSetup?: { script: string; args: string[] };
  /** The state Secret's key that lists the installed forwarding rules. The pod is not ready until they are listed. */
  installsRules?: RulesKey;
  /** Set if the pod has the dialer sidecar. With `gates`, the pod is unready while its target is off the tailnet. */
  dialer?: { gates: boolean };
  hasRouter?: boolean;
  hasForwarder?: boolean;
  /** The pod has sidecars, and hosts a Tailscale Service through them. */
  hostsService?: boolean;
  /** How long a terminating pod keeps forwarding. Applies only if there is another replica for clients to move to. */
  drainSeconds?: number;
  sidecars?: (blueprint: Blueprint) => V1Container[];
  volumes?: V1Volume[];
  /** Secrets, beyond their state, that the pods may read and write. */
  sharedSecrets?: string[];
  /** A Secret whose keys become variables of the container. */
  envSecret?: string;
  /** A ServiceAccount for the pods to run as instead of the proxy's own. */
  account?: string;
  /** Whether the pod must listen below port 1024 without a capability. */
  lowPorts?: boolean;
}

/** All that is needed to render a proxy. */
export interface Blueprint {
  identity: ProxyIdentity;
  program: Program;
  settings: Settings;
  proxyClass: ProxyClassSpec | undefined;
  workload: Workload;
  pods: number;
  /** How many config Secrets the pod template mounts. */
  mounts: number;
  /** The replicas that have Secrets, including any that are still being scaled down. */
  replicas: { ordinal: number; authKey: string | undefined; config: StoredConfig | undefined; serving: boolean }[];
  /** Whether the PodDisruptionBudget may block an eviction. */
  blocksEviction: boolean;
}
