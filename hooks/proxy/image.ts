// A proxy's Tailscale image: what its name shows, and the version that each feature of a proxy needs.
import { truncate } from '../model/text.js';
import type { Blueprint } from './program.js';

/** Matches only images named `tailscale`, since other images have their own version numbers. */
const STOCK_VERSION = /(?:^|\/)tailscale:(?:unstable-)?v?1\.(\d{1,4})(?![^.@-])/;

export function imageOf({ settings, proxyClass }: Blueprint): string {
  return proxyClass?.statefulSet?.pod?.tailscaleContainer?.image ?? settings.PROXY_IMAGE;
}

/** Tailscale's own image, or a mirror that has kept its path or its style of tag. */
export function isStockImage(image: string): boolean {
  return /(?:^|\/)tailscale(?:\/tailscale(?:[:@]|$)|:(?:unstable-)?v1\.)/.test(image);
}

export interface Need {
  /** The oldest 1.x version that has the feature. */
  minor: number;
  feature: string;
}

export const NEEDS = {
  health: { minor: 78, feature: 'health endpoint for the probes' },
  rules: { minor: 84, feature: "forwarding for a pool's members" },
  dialer: { minor: 102, feature: 'guard against dialling off the tailnet, which an egress needs' },
  redirect: { minor: 92, feature: 'redirect to HTTPS' },
  appCapabilities: { minor: 92, feature: 'header for app capabilities' },
  proxyProtocol: { minor: 92, feature: 'PROXY protocol' },
} satisfies Record<string, Need>;

/** Undefined if the image is new enough, or if its tag shows no version. Every proxy needs `health`. */
export function findImageProblem(image = '', more: Need[] = []): string | undefined {
  const minor = Number(STOCK_VERSION.exec(image)?.[1]);
  const [unmet] = [NEEDS.health, ...more].filter((need) => minor < need.minor).sort((a, b) => b.minor - a.minor);
  return (
    unmet &&
    `Image ${truncate(image, 200)} has no ${unmet.feature}. The oldest version that works is 1.${unmet.minor}: change the ProxyClass's image, or PROXY_IMAGE.`
  );
}
