import type { StatefulSet } from '../model/generated.js';
import { configSecretName, podName } from '../model/names.js';
import type { ObjectSet } from '../model/objects.js';
import { StoredConfig } from './config.js';
import type { ProxyIdentity } from './identity.js';
import { ProxyState } from './state.js';

const REPLICA_SECRET = /^(\d{1,2})(-config)?$/;
/** What a status can record. The namespace's users can scale the StatefulSet to any number. */
const MAX_PODS = 64;

export interface ObservedReplica {
  ordinal: number;
  pod: string;
  config: StoredConfig | undefined;
  state: ProxyState;
}

/** A proxy's children, typed. Objects in other namespaces are ignored: anyone can label one for a pool to adopt. */
export class ObservedProxy {
  readonly statefulSet: StatefulSet | undefined;

  constructor(
    readonly identity: ProxyIdentity,
    readonly children: ObjectSet,
  ) {
    this.statefulSet = children.find('StatefulSet', identity.name, identity.namespace);
  }

  /** How many pods the StatefulSet asks for. */
  get pods(): number {
    return this.statefulSet ? Math.min(MAX_PODS, Math.max(0, this.statefulSet.spec?.replicas ?? 1)) : 0;
  }

  /** The ordinals that still have a Secret. */
  get ordinals(): number[] {
    const { name, namespace } = this.identity;
    return this.children.all('Secret').flatMap(({ metadata }) => {
      const isOurs = metadata.name.startsWith(`${name}-`) && (metadata.namespace || namespace) === namespace;
      const ordinal = isOurs && REPLICA_SECRET.exec(metadata.name.slice(name.length + 1))?.[1];
      return ordinal && Number(ordinal) < MAX_PODS ? [Number(ordinal)] : [];
    });
  }

  replica(ordinal: number): ObservedReplica {
    const { name, namespace } = this.identity;
    const pod = podName(name, ordinal);
    const config = this.children.find('Secret', configSecretName(name, ordinal), namespace);
    const state = new ProxyState(this.children.find('Secret', pod, namespace));
    return { ordinal, pod, config: config && new StoredConfig(config), state };
  }

  annotation(key: string): string | undefined {
    return this.statefulSet?.metadata.annotations?.[key];
  }

  podAnnotation(key: string): string | undefined {
    return this.statefulSet?.spec?.template?.metadata?.annotations?.[key];
  }
}
