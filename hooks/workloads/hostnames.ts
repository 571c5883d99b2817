// A hostname has one owner on each tailnet of an install. The control plane gives a name to whoever asks first, but frees it while the
// owner is moving or replacing its device. So an Exposure keeps a name that it was given in `status.hostnames` for as
// long as it wants the name, and every proxy checks those records before it asks the control plane for a name.
import { isKubeError, KubeError } from '../cluster/kube-api.js';
import type { Context } from '../fleet/context.js';
import type { Exposure, ExposureStatus } from '../model/generated.js';
import { Label } from '../model/keys.js';
import { memberKey } from '../model/names.js';
import { ordinals, unique } from '../model/objects.js';
import { EXPOSURE } from './dedicated/proxy-object.js';

/** Keeps the URL of each list request short. */
const NAMES_PER_LIST = 50;

interface KnownClaimants {
  /** The Exposures that may want the names, read from the API server. */
  exposures: Exposure[];
  /** Every name that an admin's object asks for. */
  reserved: string[];
}

export type Claimants = KnownClaimants | KubeError;

export const NO_CLAIMANTS: Claimants = { exposures: [], reserved: [] };

/**
 * Lists directly, since a related rule would make Metacontroller scan every Exposure whenever any one changes. A cache
 * will do: a name that was recorded a moment ago is still held by its device.
 */
export async function findClaimants(context: Context, names: string[]): Promise<Claimants> {
  const { cluster, tailnet } = context;
  if (!cluster || names.length === 0) return NO_CLAIMANTS;
  const reserved = await context.reservedHostnames(tailnet);
  if (isKubeError(reserved)) return reserved;
  // `web-1` may also be the second replica of `web`.
  const labels = unique(names.flatMap((name) => [name, name.replace(/-+\d{1,2}$/, '')]));
  const lists = await Promise.all(
    ordinals(Math.ceil(labels.length / NAMES_PER_LIST)).map((index) => {
      const part = labels.slice(index * NAMES_PER_LIST, (index + 1) * NAMES_PER_LIST);
      return cluster.list<Exposure>(EXPOSURE, { labelSelector: `${Label.hostname} in (${part.join()})`, cached: true });
    }),
  );
  const exposures = lists.flatMap((list) => (isKubeError(list) ? [] : list.filter((one) => namesOn(one) === tailnet)));
  return lists.find(isKubeError) ?? { exposures, reserved };
}

/** The tailnet on which the Exposure has its hostnames, or asks for them. */
function namesOn({ spec, status }: Exposure): string | undefined {
  return status?.hostnames ? status.tailnet : (status?.tailnet ?? spec.options.tailnet);
}

/** Whether someone else owns the name. If two Exposures record it, the one whose device or address has it wins. */
export function isTaken(
  name: string,
  asker: { namespace?: string; name: string },
  { exposures, reserved }: KnownClaimants,
): boolean {
  const owns = ({ status }: Exposure): boolean => status?.hostnames?.includes(name) === true;
  const usesName = ({ status }: Exposure): boolean => hostnamesIn(status).includes(name);
  const self = exposures.find(({ metadata }) => memberKey(metadata) === memberKey(asker));
  const rivals = exposures.filter((exposure) => exposure !== self && owns(exposure));
  if (self && owns(self)) return rivals.some(usesName);
  return rivals.length > 0 || (reserved.includes(name) && !(self && usesName(self)));
}

export function hostnamesIn({ devices = [], addresses = [] }: ExposureStatus = {}): (string | undefined)[] {
  return [...devices.filter(({ gone }) => !gone), ...addresses].map(({ hostname }) => firstLabel(hostname));
}

export function firstLabel(hostname: string | undefined): string | undefined {
  return hostname?.split('.')[0];
}
