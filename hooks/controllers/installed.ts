import type { ControllerObject } from '../cluster/rollout.js';
import { SOURCES } from '../sources/registry.js';

const COMPOSITES = ['exposures', 'clusterconfigs', 'proxygroups', 'proxyclasses'];

/** What the manifests install. Metacontroller writes these names into finalizers and annotations. */
export const CONTROLLERS: readonly ControllerObject[] = [
  ...COMPOSITES.map((parents) => ({ name: `tailnet-lb-${parents}`, resource: 'compositecontrollers' as const })),
  ...SOURCES.map(({ resource }) => ({ name: `tailnet-lb-${resource}`, resource: 'decoratorcontrollers' as const })),
];
