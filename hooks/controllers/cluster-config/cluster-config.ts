import type { Context } from '../../fleet/context.js';
import type { ClusterConfig, ClusterConfigStatus, CompositeReply } from '../../model/generated.js';
import { TAILSCALE_API } from '../../model/keys.js';
import { ordinals } from '../../model/objects.js';
import type { Call, Controller } from '../controller.js';
import { refusal } from '../pool/places.js';
import { closePool, observePool, openPool, poolRules, type Arrangement, type Pool } from '../pool/pool.js';
import { seatMembers } from './arrange.js';
import { chooseLayout } from './choose-layout.js';
import { dnsServer, recordsConfigMap, recordsName } from './dns.js';
import { DNS_OFFSET, type Slices } from './layout.js';

const KIND = 'ClusterConfig';

/**
 * Takes pairs of a slice and its DNS address. A member's address is translated before routing, so the black hole
 * catches only addresses with no member, which would otherwise leave through the pod's default route.
 */
const NETWORK_SETUP = [
  'sysctl -w net.ipv4.ip_unprivileged_port_start=53',
  'while [ $# -gt 0 ]; do',
  '  ip route replace blackhole "$1"',
  '  ip address replace "$2/32" dev lo',
  '  shift 2',
  'done',
].join('\n');

export const clusterConfigController: Controller<ClusterConfig> = {
  kind: KIND,
  schema: 'cluster-config.json',
  related: (parent, settings) => [
    ...poolRules(KIND, parent, settings.PROXY_DEFAULT_CLASS),
    { apiVersion: TAILSCALE_API, resource: 'clusterconfigs', labelSelector: {} },
  ],
  sync,
};

async function sync(context: Context, call: Call<ClusterConfig>): Promise<CompositeReply> {
  const { slices, obstacle } = chooseLayout(call, observePool(context, KIND, call).pods);
  const routes = slices && ((node: number): string[] => [slices.slice(node)]);
  const pool = await openPool(context, KIND, call, { replicas: slices?.nodes ?? 0, routes, obstacle, halted: !slices });
  const domain = call.parent.spec.domain.toLowerCase().replace(/\.$/, '');
  return closePool(context, pool, arrange(context, pool, slices, domain));
}

function arrange(
  { settings, credentials }: Context,
  pool: Pool,
  slices: Slices | undefined,
  domain: string,
): Arrangement {
  const { ref, fleet, closed } = pool;
  const { identity, children } = fleet.plan.proxy;
  const seating = slices && seatMembers(pool, slices, domain);
  const args = slices
    ? ordinals(slices.nodes).flatMap((node) => [slices.slice(node), slices.address(node, DNS_OFFSET)])
    : [];
  return {
    places: seating?.places ?? pool.members.flatMap((member) => (closed ? refusal(ref, member, closed) : [])),
    workload: {
      ...dnsServer(ref.name, settings),
      networkSetup: { script: NETWORK_SETUP, args },
      configure: (node) => {
        const inUse = slices && seating && node < slices.nodes;
        return {
          hostname: `${ref.name}-${node}`,
          serve: {},
          routes: inUse ? [slices.slice(node)] : [],
          mappings: inUse ? seating.mappings(node) : {},
        };
      },
    },
    children: [recordsConfigMap(identity, ref.name, domain, seating?.records ?? new Map<string, string[]>())],
    otherFiles: children.find('ConfigMap', recordsName(ref.name), identity.namespace)?.data?.zone,
    status: slices && seating ? statusOf(pool, slices, seating.used) : {},
    note: credentials.api
      ? undefined
      : 'A static key cannot approve routes: approve them in the admin console, or with autoApprovers.',
  };
}

function statusOf({ fleet }: Pool, slices: Slices, used: number): ClusterConfigStatus {
  return {
    layout: slices.layout,
    capacity: { used, free: Math.max(0, slices.capacity - used) },
    proxyNodes: ordinals(slices.nodes).map((node) => ({
      magicDNSName: fleet.replicas[node]?.address?.hostname,
      tailnetIPs: fleet.replicas[node]?.address?.ips,
      serviceCIDR: slices.slice(node),
      dnsAddress: slices.address(node, DNS_OFFSET),
      ready: fleet.replicas[node]?.serving ?? false,
    })),
  };
}
