// Turns claims into what the replicas serve and advertise, and what each member is told.
import { isDeepStrictEqual } from 'node:util';
import { familyOf } from '../../model/addresses.js';
import { created, failed, pending, type Verdict } from '../../model/conditions.js';
import type { Secret } from '../../model/generated.js';
import { asRecord } from '../../model/json.js';
import { unlessEmpty } from '../../model/objects.js';
import type { Mappings, ReplicaConfig } from '../../proxy/config.js';
import { servedPorts, webServeConfig, type ServeConfig } from '../../proxy/serve.js';
import { telling, type Place } from '../pool/places.js';
import type { Pool } from '../pool/pool.js';
import { hasCertificate } from './certificates.js';
import type { Claim } from './claims.js';

/** A config Secret is also kept, in base64, in an annotation of at most 256 KiB. */
const MAX_CONFIG_BYTES = 180_000;

/** What the replicas do for one member. */
interface Duty {
  claim: Claim;
  hostname: string | undefined;
  ips: string[];
  mapping?: Mappings[string];
  serve?: ServeConfig;
  /** The Secret that is to hold its certificate. */
  certificate?: string;
  advertised: boolean;
  waitingFor?: Verdict;
}

export interface Duties {
  places: Place[];
  config: Omit<ReplicaConfig, 'hostname'>;
  certificates: string[];
}

export function assignDuties(pool: Pool, claims: Claim[], secrets: Map<string, Secret>): Duties {
  const { fleet, call } = pool;
  const nodeName =
    fleet.replicas.find(({ address }) => address?.hostname)?.address?.hostname ??
    call.parent.status?.devices?.[0]?.hostname;
  const domain = nodeName?.split('.').slice(1).join('.');
  const duties = withinSize(
    pool,
    claims
      .toSorted((a, b) => (a.name < b.name ? -1 : 1))
      .map((claim) => dutyOf(claim, domain, fleet.https !== false, secrets)),
  );
  const replicas = fleet.replicas
    .filter(({ serving }) => serving)
    .map(({ state }) => ({
      advertised: new Set(state.advertisedServices),
      mappings: state.installedMappings,
      served: asRecord(asRecord(state.appliedServeConfig).Services),
    }));

  const places = duties.map((duty): Place => {
    const { claim, hostname = '', mapping, serve } = duty;
    const { name } = claim.service;
    const hosts = replicas.filter(
      ({ advertised, mappings, served }) =>
        advertised.has(name) &&
        (mapping ? isDeepStrictEqual(mappings[name], mapping) : servedPorts(served[name], hostname).length > 0),
    );
    const ready = duty.advertised && hosts.length > 0;
    // The address outlives any replica, so once published it stays through a restart of them all.
    const published = ready || (duty.advertised && claim.address?.spec.ips !== undefined);
    const note =
      serve && fleet.https === false
        ? created('The tailnet issues no certificates, so only plain HTTP is served.')
        : undefined;
    const waiting =
      pool.closed ??
      duty.waitingFor ??
      pending(`Waiting for a replica of ProxyGroup ${pool.ref.name} to advertise ${name}.`);
    const webPorts = servedPorts(serve, hostname).filter(
      (port) => port === 80 || hasCertificate(secrets.get(hostname)),
    );
    const address = published && {
      hostname: duty.hostname,
      ips: unlessEmpty(duty.ips),
      webPorts: unlessEmpty(webPorts),
    };
    return {
      name: claim.name,
      spec: {
        member: claim.member.ref,
        service: claim.service,
        ...address,
        ready,
        ...telling(claim.trouble ?? (ready ? note : waiting)),
      },
    };
  });

  const byService = <Value>(pick: (duty: Duty) => Value | undefined): Record<string, Value> =>
    Object.fromEntries(
      duties.flatMap((duty) => [pick(duty)].flatMap((value) => (value ? [[duty.claim.service.name, value]] : []))),
    );
  const config = {
    serve: { Services: byService(({ serve }) => serve) },
    mappings: byService(({ mapping }) => mapping),
    services: duties.filter(({ advertised }) => advertised).map(({ claim }) => claim.service.name),
  };
  return { places, config, certificates: duties.flatMap(({ certificate }) => certificate ?? []) };
}

function dutyOf(claim: Claim, domain: string | undefined, https: boolean, secrets: Map<string, Secret>): Duty {
  const { forward, routes, options } = claim.member;
  const addresses = claim.service.addresses ?? [];
  const hostname = domain && `${options.hostname}.${domain}`;
  // A certificate that exists is kept through any pause, since issuing another counts against a rate limit.
  const idle = {
    claim,
    hostname,
    ips: [],
    advertised: false,
    certificate: hostname && secrets.has(hostname) ? hostname : undefined,
  };
  if (addresses.length === 0 || !hostname) return idle;

  if (!routes) {
    const pairs = (forward?.clusterIPs ?? []).flatMap((ClusterIP) => {
      const TailscaleServiceIP = addresses.find((address) => familyOf(address) === familyOf(ClusterIP));
      return TailscaleServiceIP ? [{ TailscaleServiceIP, ClusterIP }] : [];
    });
    if (pairs.length === 0) return idle;
    const mapping = Object.fromEntries(pairs.map((pair) => [`${familyOf(pair.ClusterIP)}Mapping`, pair]));
    return { ...idle, mapping, ips: pairs.map((pair) => pair.TailscaleServiceIP), advertised: true };
  }

  // Serving starts the issuance, whose result would be lost if its Secret were not there yet.
  if (https && !secrets.has(hostname)) return { ...idle, certificate: hostname };
  const advertised = !https || options.http !== undefined || hasCertificate(secrets.get(hostname));
  const waitingFor = advertised
    ? undefined
    : pending(`Waiting for the certificate of ${hostname}. If this stays, see the log of the ProxyGroup's first pod.`);
  return { ...idle, ips: addresses, serve: webServeConfig(routes, options, hostname, https), advertised, waitingFor };
}

/** Drops the largest first, so that one member's growth cannot push out the small ones. */
function withinSize({ ref }: Pool, duties: Duty[]): Duty[] {
  const sized = duties.map((duty) => ({
    duty,
    bytes: Buffer.byteLength(JSON.stringify(duty.serve ?? duty.mapping ?? '')) + 2 * duty.claim.service.name.length + 8,
  }));
  let total = 0;
  const excess = new Set(
    sized.toSorted((a, b) => a.bytes - b.bytes).filter(({ bytes }) => (total += bytes) > MAX_CONFIG_BYTES),
  );
  const waitingFor = failed(
    `The configuration of ProxyGroup ${ref.name} is full, at ${MAX_CONFIG_BYTES} bytes. Use fewer paths, or another group.`,
  );
  return sized.map((entry) =>
    excess.has(entry)
      ? { ...entry.duty, serve: undefined, mapping: undefined, advertised: false, waitingFor }
      : entry.duty,
  );
}
