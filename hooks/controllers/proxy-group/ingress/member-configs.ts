// What the replicas are to forward, serve and advertise for each member.
import type { Forward, Route, Secret } from '../../../model/generated.js';
import { failed, pending, type Problem } from '../../../model/problems.js';
import type { Mappings, ReplicaConfig } from '../../../proxy/program.js';
import { webServeConfig, type ServeConfig } from '../../../proxy/serve.js';
import { tailnetDomain, type PoolSync } from '../../../workloads/pool/pool.js';
import { hasCertificate } from '../certificates.js';
import { findUnforwarded, findUnservable, forwardingOf } from './forwarding.js';
import type { MemberService } from './member-service.js';
import type { GroupMode } from './mode.js';
import { portTypeClashTest } from './port-types.js';

/** Metacontroller copies a config Secret, in base64, into an annotation that is limited to 256 KiB. */
const MAX_CONFIG_BYTES = 180_000;
const PLAIN_HTTP = 'The tailnet issues no certificates, so only plain HTTP is served.';
const AWAITING_PORTS = pending('Waiting for the replicas to drop the ports of the object that had this name before.');

export interface MemberConfig extends MemberService {
  hostname: string | undefined;
  ips: string[];
  mapping?: Mappings[string];
  serve?: ServeConfig;
  /** The Secret that is to hold its certificate. */
  certificate?: string;
  advertised: boolean;
  /** Why it is not advertised. */
  delay?: Problem;
  /** Where it is served differently from how it was written. */
  note?: string;
}

type Certificates = Map<string, Secret>;

export function memberConfigsOf(
  sync: PoolSync,
  mode: GroupMode,
  services: MemberService[],
  certificates: Certificates,
): MemberConfig[] {
  const domain = tailnetDomain(sync);
  const clashes = portTypeClashTest(sync.fleet.replicas);
  const memberConfigs = services
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((entry) => memberConfigOf(entry, mode, domain, sync.fleet.https !== false, certificates))
    .map((one) => (one.serve && clashes(one.service.name, one.serve) ? withheld(one, AWAITING_PORTS) : one));
  return withinSize(sync.desired.ref.name, memberConfigs);
}

/** The config that every replica gets. */
export function configOf(
  memberConfigs: MemberConfig[],
  { mode, isSwitching }: GroupMode,
): Omit<ReplicaConfig, 'hostname'> {
  const served = memberConfigs.flatMap(({ service, serve }) => (serve ? [[service.name, serve] as const] : []));
  const mapped = memberConfigs.flatMap(({ service, mapping }) => (mapping ? [[service.name, mapping] as const] : []));
  return {
    serve: { Services: Object.fromEntries(served) },
    mappings: mode === 'kernel' || isSwitching ? Object.fromEntries(mapped) : undefined,
    services: memberConfigs.filter(({ advertised }) => advertised).map(({ service }) => service.name),
  };
}

function memberConfigOf(
  entry: MemberService,
  mode: GroupMode,
  domain: string | undefined,
  https: boolean,
  certificates: Certificates,
): MemberConfig {
  const { traffic, options } = entry.member;
  const hostname = domain && `${options.hostname}.${domain}`;
  const certificate = hostname && certificates.has(hostname) ? hostname : undefined;
  const idle: MemberConfig = { ...entry, hostname, ips: [], advertised: false, certificate };
  // Wait to see the addresses in the PoolAddress. Until then, a sync that cannot read them again would drop the member.
  const isRecorded = entry.address?.spec.service?.addresses !== undefined;
  if (!hostname || !entry.service.addresses?.length || !isRecorded) return idle;
  switch (traffic.type) {
    case 'none':
    case 'egress':
    case 'router':
      return idle;
    case 'layer4':
      return forwarding(idle, traffic, mode);
    case 'http':
      return serving({ ...idle, hostname }, traffic.routes, https, certificates.get(hostname));
  }
}

function forwarding(idle: MemberConfig, forward: Forward, mode: GroupMode): MemberConfig {
  const { member, service } = idle;
  const forwarded = forwardingOf(forward, member.options, service.addresses ?? [], mode);
  return forwarded
    ? { ...idle, ...forwarded, advertised: true, note: findUnforwarded(member, mode.mode) }
    : { ...idle, delay: findUnservable(member, mode.mode) };
}

function serving(
  idle: MemberConfig & { hostname: string },
  routes: Route[],
  https: boolean,
  secret: Secret | undefined,
): MemberConfig {
  const {
    hostname,
    member: { options },
  } = idle;
  // Serving starts the certificate's issuance, so wait for its Secret, or the certificate would be lost.
  if (https && !secret) return { ...idle, certificate: hostname };
  const served = {
    ...idle,
    ips: idle.service.addresses ?? [],
    serve: webServeConfig(routes, options, hostname, https),
    note: https ? undefined : PLAIN_HTTP,
  };
  if (!https || options.http !== undefined || hasCertificate(secret)) return { ...served, advertised: true };
  const advice = "If this stays, see the log of the ProxyGroup's first pod.";
  return { ...served, delay: pending(`Waiting for the certificate of ${hostname}. ${advice}`) };
}

/** Drops the largest members first, so that one member's growth cannot push out the small ones. */
function withinSize(group: string, memberConfigs: MemberConfig[]): MemberConfig[] {
  const smallestFirst = memberConfigs
    .map((memberConfig) => ({ memberConfig, bytes: sizeOf(memberConfig) }))
    .sort((a, b) => a.bytes - b.bytes);
  const fitting = new Set<MemberConfig>();
  let total = 0;
  for (const { memberConfig, bytes } of smallestFirst) {
    total += bytes;
    if (total <= MAX_CONFIG_BYTES) fitting.add(memberConfig);
  }
  const delay = failed(
    `The configuration of ProxyGroup ${group} is full, at ${MAX_CONFIG_BYTES} bytes. Use fewer paths or ports, or another group.`,
  );
  return memberConfigs.map((memberConfig) =>
    fitting.has(memberConfig) ? memberConfig : withheld(memberConfig, delay),
  );
}

function withheld(memberConfig: MemberConfig, delay: Problem): MemberConfig {
  return { ...memberConfig, serve: undefined, mapping: undefined, note: undefined, advertised: false, delay };
}

/** The Service's name appears twice: as a key, and in the list of advertised Services. */
function sizeOf({ service, serve, mapping }: MemberConfig): number {
  const entries = serve && mapping ? [serve, service.name, mapping] : (serve ?? mapping ?? '');
  return Buffer.byteLength(JSON.stringify(entries)) + 2 * service.name.length + 8;
}
