// Keeps the control plane's Tailscale Services in step with the claims.
import { ApiError, attempt } from '../../control-plane/control-plane.js';
import type { Context } from '../../fleet/context.js';
import { troubleOf, type Trouble } from '../../fleet/plan.js';
import { invalid, pending } from '../../model/conditions.js';
import type { MarkedService, ProxyGroup } from '../../model/generated.js';
import { Annotation } from '../../model/keys.js';
import { digest } from '../../model/names.js';
import type { Member } from '../pool/members.js';
import type { Pool } from '../pool/pool.js';
import type { Claim, Claims } from './claims.js';
import { releaseAll } from './release.js';
import { CHANGES_PER_SYNC, host } from './tailscale-services.js';

export interface Hosting {
  claims: Claim[];
  /** Every Tailscale Service that may still bear our mark. */
  marked: MarkedService[];
  retryAfter: number | undefined;
  /** Why a Service that is no longer wanted could not be released. */
  trouble: Trouble | undefined;
}

export async function hostClaims(
  context: Context,
  pool: Pool,
  group: ProxyGroup,
  { claims, abandoned }: Claims,
): Promise<Hosting> {
  const wantedOf = ({ member }: Claim): { ports: string[]; tags: string[] } => ({
    ports: portsOf(member, pool.fleet.https),
    tags: member.options.tags ?? context.settings.PROXY_TAGS,
  });
  const stamp = (claim: Claim): string => digest(JSON.stringify(wantedOf(claim)));
  const due = claims.filter((claim) => claim.address && claim.member.active && claim.service.applied !== stamp(claim));
  // Those that failed before go last, so that they cannot starve the others.
  const batch = new Set(due.toSorted((a, b) => Number(hasFailed(a)) - Number(hasFailed(b))).slice(0, CHANGES_PER_SYNC));
  const retries: number[] = due.filter((claim) => !batch.has(claim)).map((claim) => (hasFailed(claim) ? 30 : 1));

  const api = context.credentials.api?.services;
  const settle = async (claim: Claim): Promise<Claim> => {
    if (!api || !batch.has(claim))
      return due.includes(claim) && hasFailed(claim) ? { ...claim, trouble: toldBefore(claim) } : claim;
    const addresses = await attempt(() => host(api, claim.service, wantedOf(claim)));
    if (Array.isArray(addresses) && addresses.length > 0)
      return { ...claim, service: { ...claim.service, addresses, applied: stamp(claim) } };
    const trouble = explain(claim, addresses);
    retries.push(trouble.retryAfter ?? 30);
    const { name, owner } = claim.service;
    return { ...claim, service: addresses === 'foreign' ? { name, owner } : claim.service, trouble };
  };

  const wanted = new Set(claims.map(({ service }) => service.name));
  // Claims count before they are observed too, in case a stale call has dropped them from the status.
  const claimed = [...claims, ...abandoned.map(({ spec }) => spec)].flatMap(({ service }) => service ?? []);
  const marked = new Map(
    [...(group.status?.services ?? []), ...claimed].map(({ name, owner }) => [name, { name, owner }]),
  );
  const unwanted = [...marked.values()].filter(({ name }) => !wanted.has(name));
  const [settled, releases] = await Promise.all([Promise.all(claims.map(settle)), releaseAll(context, pool, unwanted)]);
  for (const { name } of releases.done) marked.delete(name);
  if (releases.done.length < unwanted.length) retries.push(releases.trouble?.retryAfter ?? 2);
  return {
    claims: settled,
    marked: [...marked.values()].sort((a, b) => (a.name < b.name ? -1 : 1)),
    retryAfter: retries.length > 0 ? Math.min(...retries) : undefined,
    trouble: releases.trouble,
  };
}

function portsOf({ routes, options }: Member, https: boolean | undefined): string[] {
  if (!routes) return ['do-not-validate'];
  if (https === false) return ['tcp:80'];
  return options.http ? ['tcp:443', 'tcp:80'] : ['tcp:443'];
}

function hasFailed({ address }: Claim): boolean {
  return address?.spec.reason === 'ProxyFailed' || address?.spec.reason === 'ProxyInvalid';
}

function toldBefore({ address }: Claim): Trouble {
  return { reason: address?.spec.reason ?? 'ProxyFailed', message: address?.spec.message ?? '' };
}

function explain({ service }: Claim, result: string[] | 'foreign' | ApiError): Trouble {
  if (result instanceof ApiError) return troubleOf(result);
  if (result !== 'foreign')
    return { ...pending(`Waiting for the control plane to give ${service.name} an address.`), retryAfter: 5 };
  return invalid(
    `The name ${service.name} is taken by a Tailscale Service that tailnet-lb did not make. Delete that, or choose another name with ${Annotation.hostname}.`,
  );
}
