// A place is a PoolAddress as the pool wants it to be.
import type { Verdict } from '../../model/conditions.js';
import type { PoolAddressSpec } from '../../model/generated.js';
import { Label, OWN_API } from '../../model/keys.js';
import { digest, memberKey } from '../../model/names.js';
import type { Child } from '../../model/objects.js';
import type { ProxyIdentity } from '../../proxy/identity.js';
import type { Member, PoolRef } from './members.js';

export interface Place {
  name: string;
  spec: Omit<PoolAddressSpec, 'pool'>;
}

/** A member never watches its pool, so a refusal too reaches it as a PoolAddress: one that holds nothing. */
export function refusal(pool: PoolRef, member: Member, verdict: Verdict): Place {
  return {
    name: `refused.${digest(`${pool.kind}/${pool.name}`, 8)}.${member.key}`,
    spec: { member: member.ref, ...telling(verdict) },
  };
}

export function telling(verdict: Verdict | undefined): Pick<PoolAddressSpec, 'reason' | 'message'> {
  if (!verdict) return {};
  return { reason: verdict.reason === 'ProxyCreated' ? undefined : verdict.reason, message: verdict.message };
}

export function renderPlace(pool: PoolRef, identity: ProxyIdentity, { name, spec }: Place): Child {
  const labels = {
    [Label.proxy]: identity.name,
    [Label.parentType]: pool.kind.toLowerCase(),
    [Label.member]: memberKey(spec.member),
  };
  return { apiVersion: OWN_API, kind: 'PoolAddress', metadata: { name, labels }, spec: { pool, ...spec } };
}
