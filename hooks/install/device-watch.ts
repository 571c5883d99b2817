// Triggers a parent's sync soon after its device leaves the tailnet, since nothing in the cluster changes then. It
// compares each shared device listing with the previous one, and costs nothing more until a device disappears.
import type { Cluster } from '../cluster/cluster.js';
import { KubeError } from '../cluster/kube-api.js';
import { Annotation } from '../model/keys.js';
import type { Log } from '../telemetry/log.js';
import { listDeviceParents } from './device-parents.js';
import type { CheckedCredentials } from './tailnet-check.js';

/** A round makes no API call while the shared listing is fresh. */
export const WATCH_SECONDS = 5;

export class DeviceWatch {
  #present: Set<string> | undefined;
  #hadOtherTailnet = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly log: Log,
    private readonly tailnet: string | undefined,
  ) {}

  async round({ credentials, otherTailnet }: CheckedCredentials): Promise<void> {
    // Sync every parent once, so that it reports the wrong credentials. Each then resyncs until they are fixed.
    if (otherTailnet) {
      if (!this.#hadOtherTailnet) this.#hadOtherTailnet = await this.#syncParents(() => true);
      return;
    }
    const present = await credentials.api?.presentIds();
    if (!present) return;
    this.#hadOtherTailnet = false;
    // The first listing is compared with the recorded devices, since one may have left before the watch began.
    const before = this.#present;
    const isMissed = (id: string): boolean => !present.has(id) && (before?.has(id) ?? true);
    if ((before && ![...before].some(isMissed)) || (await this.#syncParents(isMissed))) this.#present = present;
  }

  /** Triggers a sync of the missing devices' parents, by annotating them. Resolves to false if it must be retried. */
  async #syncParents(isMissed: (id: string) => boolean): Promise<boolean> {
    const { cluster, log } = this;
    // Each hook replica writes its own value, since the sync that another triggered may have used an older listing.
    const patch = { metadata: { annotations: { [Annotation.deviceMissed]: new Date(cluster.now()).toISOString() } } };
    try {
      for (const { type, metadata, devices } of await listDeviceParents(cluster.api, this.tailnet)) {
        if (metadata.deletionTimestamp || !devices.some(({ id }) => isMissed(id))) continue;
        // If the patch is refused, that parent is left to the periodic resync, and the others are not held up.
        await cluster.patch(type, metadata, patch);
      }
      return true;
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      log.warn({}, `Cannot find the objects whose devices have left the tailnet: ${error.message}`);
      return false;
    }
  }
}
