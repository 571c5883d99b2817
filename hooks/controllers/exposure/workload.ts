import type { Fleet } from '../../fleet/tend.js';
import { ownerOf } from '../../model/exposure.js';
import type { Exposure } from '../../model/generated.js';
import { Annotation } from '../../model/keys.js';
import { shorten } from '../../model/names.js';
import { CERT_DOMAIN, tcpServeConfig, webServeConfig, type ServeConfig } from '../../proxy/serve.js';
import type { Workload } from '../../proxy/workload.js';
import type { Decision } from './decide.js';

/** The first replica keeps the plain name, so that scaling renames nothing. */
export function hostnameOf(hostname: string, ordinal: number): string {
  return ordinal === 0 ? hostname : shorten(`${hostname}-${ordinal}`, 63);
}

export function dedicatedWorkload(exposure: Exposure, decision: Decision, fleet: Fleet): Workload {
  const { options, proxyClass } = decision;
  const owned = ownerOf(exposure) !== undefined;
  const forward = owned ? exposure.spec.forward : undefined;
  const kernel = options.mode === 'kernel';

  function serve(ordinal: number): ServeConfig {
    const { routes } = exposure.spec;
    if (!owned || kernel) return {};
    if (!routes) return tcpServeConfig(forward, options.proxyProtocol);
    if (fleet.https !== false) return webServeConfig(routes, options, CERT_DOMAIN, true);
    const replica = fleet.replicas[ordinal];
    return webServeConfig(routes, options, replica?.address?.hostname ?? replica?.state.hostname ?? CERT_DOMAIN, false);
  }

  return {
    mode: options.mode,
    proxyClass,
    configure: (ordinal) => ({ hostname: hostnameOf(options.hostname, ordinal), serve: serve(ordinal) }),
    env: kernel ? { TS_DEST_IP: forward?.clusterIPs?.[0], TS_EXPERIMENTAL_DEST_DNS_NAME: forward?.dnsName } : undefined,
    annotations: { [Annotation.lastOptions]: decision.provisional ? undefined : canonical(options) },
  };
}

/** The API server sorts the fields of an Exposure, and a preview does not. */
function canonical(options: object): string {
  return JSON.stringify(options, [...Object.keys(options), 'kind', 'name', 'byDefault'].sort());
}
