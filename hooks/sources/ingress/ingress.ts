import type { Ingress, Options, RelatedRule, Settings } from '../../model/generated.js';
import { Annotation } from '../../model/keys.js';
import { dnsLabelOf, isDnsLabel } from '../../model/names.js';
import { namespaceOf, unique, unlessEmpty } from '../../model/objects.js';
import { Annotations } from '../annotations.js';
import type { Reading, Report, Source } from '../source.js';
import { ingressTarget, primaryHost, writtenPaths } from './routes.js';

export const ingressSource: Source<Ingress> = {
  kind: 'Ingress',
  apiVersion: 'networking.k8s.io/v1',
  resource: 'ingresses',
  schema: 'kubernetes.json#/definitions/Ingress',
  claim,
  related,
  options,
  target: ingressTarget,
  status,
  releasedStatus,
};

function claim(ingress: Ingress, settings: Settings, earlier: string | undefined): string | undefined {
  const className = ingress.spec.ingressClassName ?? new Annotations(ingress).text(Annotation.ingressClass);
  const made = `class:${className ?? ''}`;
  return className === settings.OPERATOR_INGRESS_CLASS_NAME || made === earlier ? made : undefined;
}

/** Whatever the class: the legacy annotation can make an Ingress ours with no new generation. */
function related(ingress: Ingress): RelatedRule[] {
  const names = unique(writtenPaths(ingress).flatMap(({ backend }) => backend.service?.name ?? [])).sort();
  return names.length > 0 ? [{ apiVersion: 'v1', resource: 'services', namespace: namespaceOf(ingress), names }] : [];
}

function options(ingress: Ingress, { annotations }: Reading): ReturnType<Source['options']> {
  annotations.ignore(
    [Annotation.mode, Annotation.pool, Annotation.proxyProtocol, Annotation.serviceName],
    'on an Ingress',
  );
  const fromHost = [primaryHost(ingress)?.split('.')[0] ?? ''].find(isDnsLabel);
  const fallback = dnsLabelOf(namespaceOf(ingress), ingress.metadata.name, 'ingress');
  const funnel = annotations.flag(Annotation.funnel);
  const grouped = annotations.text(Annotation.proxyGroup) !== undefined;
  if (funnel && grouped) annotations.ignore([Annotation.funnel], 'on a member of a ProxyGroup');
  return {
    hostname: annotations.dnsLabel(Annotation.hostname) ?? fromHost ?? fallback,
    mode: 'userspace',
    http: plainHttp(annotations),
    funnel: (funnel && !grouped) || undefined,
  };
}

function plainHttp(annotations: Annotations): Options['http'] {
  const serve = annotations.flag(Annotation.httpEndpoint);
  if (!annotations.flag(Annotation.httpRedirect)) return serve ? 'serve' : undefined;
  if (serve) annotations.ignore([Annotation.httpEndpoint], `beside ${Annotation.httpRedirect}`);
  return 'redirect';
}

function status(ingress: Ingress, { addresses, webPorts }: Report): object {
  const ports = unlessEmpty(webPorts.map((port) => ({ port, protocol: 'TCP' })));
  const entries = addresses.map(({ hostname, ips }) => ({ hostname, ip: ips[0], ports }));
  return { ...ingress.status, loadBalancer: { ingress: unlessEmpty(entries) } };
}

/** The next controller may already have written its own entries. */
function releasedStatus(ingress: Ingress, published: string[] | undefined): object | null {
  const entries = ingress.status?.loadBalancer?.ingress ?? [];
  const others = entries.filter(({ ip }) => !ip || !published?.includes(ip));
  return others.length === entries.length
    ? null
    : { ...ingress.status, loadBalancer: { ingress: unlessEmpty(others) } };
}
