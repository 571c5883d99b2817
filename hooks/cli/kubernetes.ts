import { connect, KubeError, type KubeApi } from '../cluster/kube-api.js';
import type { KubeObject } from '../model/generated.js';
import { asRecord, asString } from '../model/json.js';
import { OWN_API, TAILSCALE_API } from '../model/keys.js';
import { messageOf } from '../model/text.js';
import { Exit, Failure } from './exit.js';

const TIMEOUT_MS = 15_000;
const PAGE_SIZE = '500';

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
}

export interface InstallFlags extends ClusterFlags {
  namespace: string;
  json?: boolean;
}

/** The kinds that own devices, and so carry a finalizer. */
export const HOLDERS = [
  { kind: 'Exposure', api: `/apis/${OWN_API}`, resource: 'exposures' },
  { kind: 'ClusterConfig', api: `/apis/${TAILSCALE_API}`, resource: 'clusterconfigs' },
  { kind: 'ProxyGroup', api: `/apis/${TAILSCALE_API}`, resource: 'proxygroups' },
] as const;

export async function connectTo({ kubeconfig, context }: ClusterFlags): Promise<KubeApi> {
  try {
    return await connect({ timeoutMs: TIMEOUT_MS, kubeconfig, context });
  } catch (error) {
    if (error instanceof KubeError) throw new Failure(error.message, Exit.usage);
    // Past its first line, a YAML error quotes the file, which holds credentials.
    throw new Failure(`The kubeconfig cannot be used: ${messageOf(error).split('\n')[0] ?? ''}`, Exit.usage);
  }
}

/** Every page of a list, or nothing if the cluster does not serve that kind. Never a part of it. */
export async function listAll<Item extends KubeObject = KubeObject>(
  api: KubeApi,
  path: string,
  selectors: Record<string, string> = {},
): Promise<Item[] | undefined> {
  const pages: Item[][] = [];
  let next: string | undefined;
  do {
    const query = new URLSearchParams({ ...selectors, limit: PAGE_SIZE, ...(next && { continue: next }) });
    const page = await api.request('GET', `${path}?${query.toString()}`);
    if (page === undefined && !next) return undefined;
    const { items, metadata } = asRecord(page);
    if (!Array.isArray(items))
      throw new Failure(`The cluster's list of ${path} is incomplete. Try again.`, Exit.problems);
    pages.push(items as Item[]);
    next = asString(asRecord(metadata).continue);
  } while (next);
  return pages.flat();
}

export function nameOf(kind: string, { metadata: { namespace, name } }: KubeObject): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}
