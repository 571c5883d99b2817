// A member's claim on `svc:<hostname>` is a PoolAddress of that name, so one member in the cluster can hold it.
import { failed, invalid, pending, type Verdict } from '../../model/conditions.js';
import type { PoolAddress, PoolAddressSpec } from '../../model/generated.js';
import { Annotation } from '../../model/keys.js';
import { holderOf, type Member } from '../pool/members.js';
import { refusal, type Place } from '../pool/places.js';
import type { Pool } from '../pool/pool.js';

export const MAX_MEMBERS = 500;

export interface Claim {
  member: Member;
  name: string;
  service: NonNullable<PoolAddressSpec['service']>;
  /** Absent until the claim has been observed. Nothing is written to the control plane before that. */
  address: PoolAddress | undefined;
  trouble?: Verdict;
}

export interface Claims {
  claims: Claim[];
  /** Claims whose member has left or has been renamed. */
  abandoned: PoolAddress[];
  refusals: Place[];
}

export function claimNames({ ref, call, members, addresses, closed }: Pool): Claims {
  const own = addresses.filter(({ spec }) => spec.service);
  const inCluster = new Map(
    [...call.related.all('PoolAddress').filter(({ spec }) => spec.pool.name !== ref.name), ...own].map((address) => [
      address.metadata.name,
      address,
    ]),
  );
  const claims = new Map<string, Claim>();
  const refusals: Place[] = [];
  let count = own.length;

  for (const member of members) {
    const { hostname } = member.options;
    const name = `svc.${hostname}`;
    const existing = inCluster.get(name);
    if (existing?.spec.service && existing.spec.pool.name === ref.name && holderOf(existing) === member.key) {
      claims.set(name, { member, name, service: existing.spec.service, address: existing });
    } else if (member.active) {
      const verdict =
        closed ??
        (existing || claims.has(name) ? taken(hostname, member, existing) : undefined) ??
        (count >= MAX_MEMBERS ? full(ref.name) : undefined);
      if (verdict) {
        refusals.push(refusal(ref, member, verdict));
        continue;
      }
      const service = { name: `svc:${hostname}`, owner: call.parent.metadata.uid ?? ref.name };
      claims.set(name, { member, name, service, address: undefined });
      count++;
    }
  }
  return {
    claims: [...claims.values()],
    abandoned: own.filter(({ metadata }) => !claims.has(metadata.name)),
    refusals,
  };
}

function taken(hostname: string, member: Member, holder: PoolAddress | undefined): Verdict {
  if (holder && (holder.spec.leaving || holderOf(holder) === member.key))
    return pending(`Waiting for svc:${hostname} to be released.`);
  return invalid(
    `The name svc:${hostname} is taken by another Service or Ingress in this cluster. Choose another with ${Annotation.hostname}.`,
  );
}

function full(group: string): Verdict {
  return failed(`ProxyGroup ${group} is full, at ${MAX_MEMBERS} members. Remove one, or use another group.`);
}
