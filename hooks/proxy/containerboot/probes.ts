// A rolling update or a drain stops the next pod as soon as one is ready, so "ready" must mean that the pod forwards.
import type { V1Probe } from '@kubernetes/client-node';
import type { RulesKey } from '../../model/dialer.js';
import { HEALTH_PORT, type Blueprint } from '../program.js';
import { POD_KEY } from '../state.js';
import { PROGRESS_ROOT } from '../volumes.js';

/** Passes once the device has an address, which is before any forwarding rule is installed. */
const HEALTH: V1Probe = { httpGet: { path: '/healthz', port: HEALTH_PORT } };

/**
 * Passes once the mounted state Secret shows this pod's uid and a list of rules. At boot containerboot writes the uid
 * and clears the list, and it writes the list again when the rules are installed.
 */
function hasRules(key: RulesKey): V1Probe {
  const script = `cd "${PROGRESS_ROOT}/$POD_NAME" && grep -qx "$POD_UID" ${POD_KEY} && test -s ${key}`;
  return { exec: { command: ['/bin/sh', '-c', script] } };
}

/** Restarts a proxy that booted during an outage, which would otherwise wait ten minutes for a key it does not need. */
export function startupProbe({ workload: { dialer, installsRules } }: Blueprint): V1Probe {
  // Use an exec probe for an egress proxy, which may forward a network probe to its target.
  const check = dialer?.gates && installsRules ? { ...hasRules(installsRules), timeoutSeconds: 3 } : HEALTH;
  return { ...check, periodSeconds: 1, failureThreshold: 180 };
}

export function readinessProbe({ workload, mounts }: Blueprint, startsHandshakes = false): V1Probe {
  const check: V1Probe = workload.installsRules ? hasRules(workload.installsRules) : HEALTH;
  // The next pod must not stop before clients have their handshake with this one, and a lost handshake takes 5 s. That
  // time starts with the pod if the pod sends it, and otherwise with the client's next packet.
  if (mounts > 1) return { ...check, periodSeconds: startsHandshakes ? 2 : 3, timeoutSeconds: 3, successThreshold: 4 };
  return { ...check, periodSeconds: workload.installsRules ? 3 : 5, timeoutSeconds: 3 };
}
