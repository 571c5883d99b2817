// A fleet is the replicas of one proxy, each with its pod, its Secrets and its device.
import type { ApiError } from '../control-plane/control-plane.js';
import { failed, type Verdict } from '../model/conditions.js';
import type { Address, DeviceRecord, ExposureStatus, IssuedKey, KubeObject } from '../model/generated.js';
import type { ObservedProxy, ObservedReplica } from '../proxy/observe.js';

export type FleetStatus = Pick<
  ExposureStatus,
  'devices' | 'keys' | 'delivered' | 'unreadySince' | 'retiringSince' | 'https'
>;

export interface Plan {
  owner: KubeObject & { status?: FleetStatus };
  proxy: ObservedProxy;
  /** `pause` stops the pods, keeps what exists and creates nothing. `remove` deletes the devices and then the rest. */
  intent: 'run' | 'pause' | 'remove';
  replicas: number;
  tags: string[];
  ephemeral: boolean;
  routes?: (ordinal: number) => string[];
}

/** Something to tell the user, and when to look again. */
export interface Trouble extends Verdict {
  retryAfter?: number;
}

/** What the status must go on holding for one replica. */
export interface Records {
  devices: DeviceRecord[];
  key: IssuedKey | undefined;
}

export interface Tended extends Records {
  authKey: string | undefined;
  /** Where the device is, as far as that can be trusted. */
  address?: Address;
  trouble?: Trouble;
  /** A deleted device that the running pod will not notice by itself. */
  lostDevice?: string;
}

export interface Replica extends ObservedReplica, Tended {
  /** Its pod is ready and it has an address. */
  serving: boolean;
}

export function recordsOf({ owner }: Plan, ordinal: number): Records {
  return {
    devices: owner.status?.devices?.filter(({ replica }) => replica === ordinal) ?? [],
    key: owner.status?.keys?.find(({ replica }) => replica === ordinal),
  };
}

export function troubleOf(error: ApiError): Trouble {
  return { ...failed(error.message), retryAfter: error.retryAfterSeconds };
}
