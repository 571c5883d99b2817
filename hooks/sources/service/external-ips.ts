import type { Cluster } from '../../cluster/cluster.js';
import type { Address, Service, Settings } from '../../model/generated.js';
import { Annotation } from '../../model/keys.js';
import { unlessEmpty } from '../../model/objects.js';

/** Keeps our addresses in spec.externalIPs. An annotation records which entries are ours, so no other is removed. */
export async function publishExternalIPs(
  service: Service,
  addresses: Address[],
  cluster: Cluster,
  settings: Settings,
): Promise<boolean> {
  const recorded = service.metadata.annotations?.[Annotation.externalIPs] ?? '';
  const wanted =
    settings.PUBLISH_EXTERNAL_IPS && service.spec.type !== 'ExternalName' ? addresses.flatMap(({ ips }) => ips) : [];
  if (!recorded && wanted.length === 0) return true;

  const current = service.spec.externalIPs ?? [];
  const theirs = current.filter((ip) => !recorded.split(',').includes(ip));
  const ours = wanted.filter((ip) => !theirs.includes(ip));
  if (ours.join() === recorded && ours.every((ip) => current.includes(ip))) return true;
  const externalIPs = unlessEmpty([...theirs, ...ours]) ?? null;
  return cluster.patchService(service, { [Annotation.externalIPs]: ours.join() || null }, { externalIPs });
}
