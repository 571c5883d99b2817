import type { Options, ProxyClassSpec, Settings } from '../model/generated.js';
import type { ReplicaConfig, StoredConfig } from './config.js';
import type { ProxyIdentity } from './identity.js';

/** What a proxy does. Dedicated proxies and pools differ only in this. */
export interface Workload {
  mode: Options['mode'];
  proxyClass: ProxyClassSpec | undefined;
  configure: (ordinal: number) => ReplicaConfig;
  env?: Record<string, string | undefined>;
  annotations?: Record<string, string | undefined>;
  podAnnotations?: Record<string, string | undefined>;
  /** More work for the init container. The script is constant text; values reach it only as arguments. */
  networkSetup?: { script: string; args: string[] };
  sidecars?: object[];
  volumes?: object[];
  /** Secrets, beyond their state, that the pods may read and write. */
  sharedSecrets?: string[];
}

/** All that is needed to render a proxy. */
export interface Blueprint {
  identity: ProxyIdentity;
  settings: Settings;
  workload: Workload;
  pods: number;
  /** How many config Secrets the pod template mounts. */
  mounts: number;
  /** The replicas that have Secrets, which includes any still being retired. */
  replicas: { ordinal: number; authKey: string | undefined; config: StoredConfig | undefined; serving: boolean }[];
  /** Whether the disruption budget may hold up an eviction. */
  guarded: boolean;
}
