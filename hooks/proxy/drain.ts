// How long the containers of a stopping pod keep serving, while its clients move to another replica.
import type { V1Lifecycle } from '@kubernetes/client-node';
import type { Blueprint } from './program.js';

/** Told to stop, containerboot withdraws its Tailscale Services, and serves for 20 s more while clients move. */
const WITHDRAWAL_SECONDS = 21;

export function drainSecondsOf({ mounts, workload }: Blueprint): number {
  return mounts > 1 ? (workload.drainSeconds ?? 0) : 0;
}

export function drainOf(blueprint: Blueprint): V1Lifecycle | undefined {
  return sleepBeforeStop(drainSecondsOf(blueprint));
}

/** For a sidecar that carries tailscaled's traffic, and so must run as long. */
export function sidecarDrainOf(blueprint: Blueprint): V1Lifecycle | undefined {
  return sleepBeforeStop(drainSecondsOf(blueprint) + (blueprint.workload.hostsService ? WITHDRAWAL_SECONDS : 0));
}

function sleepBeforeStop(seconds: number): V1Lifecycle | undefined {
  return seconds > 0 ? { preStop: { sleep: { seconds } } } : undefined;
}
