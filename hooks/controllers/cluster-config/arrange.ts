// Turns allocations into forwarding rules, DNS records and what each member is told.
import { isDeepStrictEqual } from 'node:util';
import { familyOf } from '../../model/addresses.js';
import { failed, invalid, pending, type Verdict } from '../../model/conditions.js';
import { unlessEmpty } from '../../model/objects.js';
import type { Mappings } from '../../proxy/config.js';
import { refusal, telling, type Place } from '../pool/places.js';
import type { Pool } from '../pool/pool.js';
import { allocate, type Seat } from './allocate.js';
import type { Slices } from './layout.js';

export interface Seating {
  places: Place[];
  mappings: (node: number) => Mappings;
  records: Map<string, string[]>;
  used: number;
}

export function seatMembers(pool: Pool, slices: Slices, domain: string): Seating {
  const { ref, members, addresses, fleet } = pool;
  const nodes = fleet.replicas.map(({ ordinal, serving, state, config }) => ({
    ordinal,
    serving,
    installed: state.installedMappings,
    configured: config?.mappings ?? {},
  }));
  const isInUse = (offset: number): boolean =>
    nodes.some(({ ordinal, installed, configured }) =>
      [installed, configured].some((rules) => slices.address(ordinal, offset) in rules),
    );
  const { seats, draining, unseated } = allocate({ members, addresses, slices, isInUse, open: !pool.closed });
  const holders = nameHolders(seats);
  const ready = nodes.filter(({ serving }) => serving);

  const records = new Map<string, string[]>();
  const places = seats.map((seat): Place => {
    const label = labelOf(seat);
    const named = holders.get(label) === seat;
    const rules = ready.flatMap(({ ordinal, installed }) =>
      ruleFor(seat, slices, ordinal).map(([ip, rule]) => ({ ip, confirmed: isDeepStrictEqual(installed[ip], rule) })),
    );
    if (named && rules.length > 0)
      records.set(
        label,
        rules.map(({ ip }) => ip),
      );
    const ips = rules.filter(({ confirmed }) => confirmed).map(({ ip }) => ip);

    let verdict: Verdict | undefined;
    if (!named)
      verdict = invalid(
        `An earlier member has the name ${label}.${domain}, so this one has only addresses. Choose another with tailscale.com/svc-name.`,
      );
    else if (ips.length === 0)
      verdict = pool.closed ?? pending(`Waiting for a node of ClusterConfig ${ref.name} to forward the address.`);
    const slot = { firstSlice: slices.firstSlice, offset: seat.offset };
    const hostname = named ? `${label}.${domain}` : undefined;
    return {
      name: `slot.${ref.name}.${seat.offset}`,
      spec: {
        member: seat.member.ref,
        slot,
        hostname,
        ips: unlessEmpty(ips),
        ready: ips.length > 0,
        ...telling(verdict),
      },
    };
  });

  const full = failed(
    `ClusterConfig ${ref.name} is full, at ${slices.capacity} members. Remove one, or use another pool.`,
  );
  const leaving = draining.map(({ metadata, spec: { member, slot } }) => ({
    name: metadata.name,
    spec: { member, slot, leaving: true },
  }));
  return {
    places: [...places, ...leaving, ...unseated.map((member) => refusal(ref, member, pool.closed ?? full))],
    mappings: (node) =>
      Object.fromEntries(seats.toSorted((a, b) => a.offset - b.offset).flatMap((seat) => ruleFor(seat, slices, node))),
    records,
    used: seats.length + draining.length,
  };
}

/** None until the allocation is observed, or while the member has nowhere to forward to. */
function ruleFor({ member, offset, address }: Seat, slices: Slices, node: number): [string, Mappings[string]][] {
  const ClusterIP = member.forward?.clusterIPs?.find((ip) => familyOf(ip) === 'IPv4');
  const TailscaleServiceIP = slices.address(node, offset);
  return address && ClusterIP ? [[TailscaleServiceIP, { IPv4Mapping: { TailscaleServiceIP, ClusterIP } }]] : [];
}

function labelOf({ member: { options } }: Seat): string {
  return options.dnsLabel ?? options.hostname;
}

/** Whoever has a name keeps it. Among the others, the oldest gets it. */
function nameHolders(seats: Seat[]): Map<string, Seat> {
  const holders = new Map<string, Seat>();
  const hasIt = (seat: Seat): boolean => seat.address?.spec.hostname?.split('.')[0] === labelOf(seat);
  for (const seat of [...seats.filter(hasIt), ...seats]) {
    if (!holders.has(labelOf(seat))) holders.set(labelOf(seat), seat);
  }
  return holders;
}
