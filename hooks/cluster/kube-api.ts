// The interface for all Kubernetes calls of the hooks and commands. kube-client.ts implements it, and tests fake it.
import type { KubeObject } from '../model/generated.js';

export interface KubeType {
  apiVersion: string;
  kind: string;
}

/** The commonly used built-in types. Our own are in controllers/kinds.ts. */
export const Type = {
  ConfigMap: { apiVersion: 'v1', kind: 'ConfigMap' },
  Deployment: { apiVersion: 'apps/v1', kind: 'Deployment' },
  EndpointSlice: { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice' },
  Event: { apiVersion: 'v1', kind: 'Event' },
  Node: { apiVersion: 'v1', kind: 'Node' },
  Pod: { apiVersion: 'v1', kind: 'Pod' },
  Secret: { apiVersion: 'v1', kind: 'Secret' },
  Service: { apiVersion: 'v1', kind: 'Service' },
  ServiceAccount: { apiVersion: 'v1', kind: 'ServiceAccount' },
  StatefulSet: { apiVersion: 'apps/v1', kind: 'StatefulSet' },
  SubjectAccessReview: { apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview' },
} as const satisfies Record<string, KubeType>;

/** An object's `metadata` satisfies this type. */
export interface ObjectName {
  name: string;
  namespace?: string;
}

export interface Selection {
  /** Omit it to list all namespaces. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** Lets the API server answer from its cache. Otherwise it may decode every object of the kind from etcd. */
  cached?: boolean;
}

/** With a `resourceVersion`, it is refused with 409 if the object has changed since. A null removes a field. */
export interface MergePatch {
  metadata?: object;
  [field: string]: unknown;
}

/**
 * Objects are plain JSON. A call resolves to undefined if the object or its type does not exist, and rejects with a
 * KubeError on any other failure.
 */
export interface KubeApi {
  /** The URL that the calls go to. */
  readonly server?: string;
  /** The name of the kubeconfig context in use. */
  readonly context?: string;
  /** That context's namespace, if it has one. */
  readonly namespace?: string;
  get<Result = KubeObject>(type: KubeType, name: ObjectName): Promise<Result | undefined>;
  /** Fetches every page. Never returns a partial list. */
  list<Item = KubeObject>(type: KubeType, selection?: Selection): Promise<Item[] | undefined>;
  create(type: KubeType, object: KubeObject): Promise<KubeObject | undefined>;
  /** Refused with 409 if the object has changed since it was read. */
  replace(type: KubeType, object: KubeObject): Promise<KubeObject | undefined>;
  /** Also refused with 409 if the object has changed since it was read. */
  replaceStatus(type: KubeType, object: KubeObject & { status: object }): Promise<KubeObject | undefined>;
  patch(type: KubeType, name: ObjectName, patch: MergePatch): Promise<KubeObject | undefined>;
  /**
   * Does not wait for the object or its dependents to go. `graceSeconds` can shorten the time that a pod has to stop.
   * With a `uid`, it is refused with 409 if another object has the name by now.
   */
  delete(type: KubeType, name: ObjectName, graceSeconds?: number, uid?: string): Promise<void>;
  /** Whether the cluster has this kind. Uses API discovery, which every user may read. */
  serves(type: KubeType): Promise<boolean>;
  version(): Promise<{ gitVersion?: string } | undefined>;
  createToken(account: Required<ObjectName>, audiences: string[], seconds: number): Promise<string | undefined>;
}

export class KubeError extends Error {
  constructor(
    message: string,
    /** The HTTP status. Absent if no response came. */
    readonly status?: number,
  ) {
    super(message);
  }
}

/** For the results of `Cluster`, which returns a failure instead of throwing it. */
export function isKubeError(result: unknown): result is KubeError {
  return result instanceof KubeError;
}

export function isConflict(error: unknown): boolean {
  return error instanceof KubeError && error.status === 409;
}
