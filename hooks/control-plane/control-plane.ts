// What the rest of the product knows of Tailscale and Headscale.

export interface Device {
  id: string;
  /** The MagicDNS name, or only its first label where the API gives no more. */
  name: string;
  addresses: string[];
  tags: string[];
  /** Public keys, as hex digits. */
  machineKey: string;
  nodeKey: string;
  expired: boolean;
}

export interface AuthKey {
  id: string;
  secret: string;
}

export interface KeyRequest {
  tags: string[];
  ephemeral: boolean;
  /** The pod that it is for, as the admin console shows it. */
  purpose: string;
}

export interface TailscaleService {
  name: string;
  addrs?: string[];
  comment?: string;
  annotations?: Record<string, string>;
  ports?: string[];
  tags?: string[];
}

export interface TailscaleServices {
  get(name: string): Promise<TailscaleService | undefined>;
  put(service: TailscaleService): Promise<void>;
  delete(name: string): Promise<void>;
}

/** Every method rejects with an ApiError, and deleting what is already gone succeeds. */
export interface ControlPlane {
  mintKey(request: KeyRequest): Promise<AuthKey>;
  revokeKey(key: AuthKey): Promise<void>;
  getDevice(id: string): Promise<Device | undefined>;
  listDevices(): Promise<Device[]>;
  deleteDevice(id: string): Promise<void>;
  setTags(id: string, tags: string[]): Promise<void>;
  approveRoutes(id: string, routes: string[]): Promise<void>;
  /** The scopes of the credentials, where the control plane says. */
  scopes(): Promise<string[] | undefined>;
  /** Present where a device is not told of its own deletion. Cheap enough to call on every sync. */
  isListed?: (id: string) => Promise<boolean>;
  services?: TailscaleServices;
}

export type ApiKind = 'oauth' | 'workload-identity' | 'headscale';

export type Credentials =
  | { kind: 'none'; advice: string; api?: undefined }
  | { kind: 'static'; key: string; api?: undefined }
  | { kind: ApiKind; api: ControlPlane };

/** Long enough for a pod to be scheduled and pull its image, and under an hour. */
export const KEY_LIFETIME_SECONDS = 55 * 60;

/** A failed call. Its message is safe to show: it holds no credential. */
export class ApiError extends Error {
  constructor(
    message: string,
    /** Absent when no answer came. */
    readonly status: number | undefined,
    readonly retryAfterSeconds: number,
  ) {
    super(message);
  }
}

/** Hands back an ApiError as a value, since an outage must never fail a sync. */
export async function attempt<Result>(work: () => Promise<Result>): Promise<Result | ApiError> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ApiError) return error;
    throw error;
  }
}

export function hexOf(prefixedKey: string | undefined): string {
  return prefixedKey?.split(':').pop() ?? '';
}

/** Both APIs write year 1 for "never". */
export function hasPassed(time: string | undefined, now: number): boolean {
  const moment = Date.parse(time ?? '');
  return moment > 0 && moment <= now;
}
