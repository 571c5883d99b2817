import { LRUCache } from 'lru-cache';
import { timestamp } from '../model/conditions.js';
import type { DeviceRecord, KubeObject } from '../model/generated.js';
import { ABANDONED_DEVICES, Annotation } from '../model/keys.js';
import { digest, shorten } from '../model/names.js';
import { namespaceOf } from '../model/objects.js';
import { messageOf, truncate } from '../model/text.js';
import type { Log } from '../telemetry/log.js';
import { KubeError, pathTo, type KubeApi, type Method } from './kube-api.js';
import type { Pod } from './pods.js';

const MAX_PENDING_EVENTS = 1000;

export interface Subject {
  apiVersion: string;
  kind: string;
  name: string;
  namespace?: string;
  uid?: string;
}

export interface Notice {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

/** An entry of the abandoned-devices ConfigMap. */
export interface AbandonedDevice extends Pick<DeviceRecord, 'id' | 'hostname' | 'fingerprint'> {
  owner: string;
  since: string;
}

/** The few things that Metacontroller cannot do. None may fail a sync, so a failure is logged and returned as `unknown`. */
export class Cluster {
  readonly #sentEvents = new LRUCache<string, true>({ max: 5000 });
  readonly #pendingEvents = new Set<Promise<unknown>>();

  constructor(
    private readonly api: KubeApi,
    private readonly log: Log,
    private readonly now: () => number,
  ) {}

  getPod(namespace: string, name: string): Promise<Pod | undefined | 'unknown'> {
    return this.#request('GET', pathTo('pods', namespace, name));
  }

  /** Why the StatefulSet controller last failed to create a pod. */
  async findCreateFailure(namespace: string, statefulSet: string): Promise<string | undefined> {
    const query = new URLSearchParams({ fieldSelector: `involvedObject.name=${statefulSet},reason=FailedCreate` });
    type Events = { items: { message?: string; lastTimestamp?: string }[] };
    const events = await this.#request<Events>('GET', `${pathTo('events', namespace)}?${query.toString()}`);
    if (!events || events === 'unknown') return undefined;
    return events.items.toSorted((a, b) => (a.lastTimestamp ?? '').localeCompare(b.lastTimestamp ?? '')).pop()?.message;
  }

  /** Any change to a pod makes the kubelet refresh its mounted files, which otherwise can take over a minute. */
  async nudge(namespace: string, pod: string, configDigest: string): Promise<boolean> {
    const patch = { metadata: { annotations: { [Annotation.config]: configDigest } } };
    return (await this.#request('PATCH', pathTo('pods', namespace, pod), patch)) !== 'unknown';
  }

  /** Patches the object only if it is still as it was read. */
  async patchService(service: KubeObject, annotations: Record<string, string | null>, spec: object): Promise<boolean> {
    const { name, resourceVersion } = service.metadata;
    const patch = { metadata: { resourceVersion, annotations }, spec };
    return (await this.#request('PATCH', pathTo('services', namespaceOf(service), name), patch)) !== 'unknown';
  }

  async listAsAbandoned(namespace: string, device: AbandonedDevice): Promise<void> {
    const patch = { data: { [device.fingerprint]: JSON.stringify(device) } };
    await this.#request('PATCH', pathTo('configmaps', namespace, ABANDONED_DEVICES), patch);
  }

  /** Sent in the background. The name comes from the content, so the API server refuses a repeat from any replica. */
  recordEvent(subject: Subject, notice: Notice, occasion = ''): void {
    const identity = digest([subject.uid, notice.reason, notice.message, occasion].join('\n'));
    const metadata = { name: `${shorten(subject.name, 200)}.${identity}`, namespace: subject.namespace ?? 'default' };
    if (this.#sentEvents.has(identity) || this.#pendingEvents.size >= MAX_PENDING_EVENTS) return;
    this.#sentEvents.set(identity, true);
    const time = timestamp(this.now());
    const sending: Promise<void> = this.#request('POST', pathTo('events', metadata.namespace), {
      metadata,
      involvedObject: subject,
      ...notice,
      message: truncate(notice.message, 1000),
      source: { component: 'tailnet-lb' },
      firstTimestamp: time,
      lastTimestamp: time,
      count: 1,
    }).then((result) => {
      this.#pendingEvents.delete(sending);
      if (result === 'unknown') this.#sentEvents.delete(identity);
    });
    this.#pendingEvents.add(sending);
  }

  async drain(): Promise<void> {
    await Promise.all(this.#pendingEvents);
  }

  async #request<Result>(method: Method, path: string, body?: object): Promise<Result | undefined | 'unknown'> {
    try {
      return await this.api.request<Result>(method, path, body);
    } catch (error) {
      const lostRace = error instanceof KubeError && error.status === 409;
      this.log[lostRace ? 'debug' : 'warn']({ method, path }, `A Kubernetes call failed: ${messageOf(error)}`);
      return 'unknown';
    }
  }
}
