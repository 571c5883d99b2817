import type { Program } from '../program.js';
import { configFiles, ContainerbootConfig } from './config.js';
import { container } from './container.js';
import { handshakeVolumes } from './handshakes.js';

/** The entry point of the stock `tailscale` image, which runs tailscaled. */
export const containerboot: Program = {
  container,
  volumes: handshakeVolumes,
  ownVariables: ['TS_USERSPACE', 'TS_DEST_IP', 'TS_EXPERIMENTAL_DEST_DNS_NAME'],
  takesStaticEndpoints: true,
  configFiles,
  readConfig: (secret) => new ContainerbootConfig(secret),
};
