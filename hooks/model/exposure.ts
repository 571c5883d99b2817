import type { Exposure, OwnerReference } from './generated.js';

/** Without it nothing keeps the spec current, and the ClusterIP in it may have gone to another Service. */
export function ownerOf({ metadata, spec }: Exposure): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ kind, name }) => kind === spec.source.kind && name === spec.source.name);
}
