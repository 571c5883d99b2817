import type { Condition } from './generated.js';
import { truncate } from './text.js';

export const ConditionType = {
  /** On exposed Services and on every Exposure. */
  proxy: 'TailscaleProxyReady',
  /** On an Exposure whose source is served differently from how it is written. */
  asWritten: 'ServedAsWritten',
  proxyClass: 'ProxyClassReady',
  /** Every node of a pool serves, and its spec is in force. */
  ClusterConfig: 'ClusterConfigReady',
  ProxyGroup: 'ProxyGroupReady',
  /** At least one node of a pool serves. */
  ClusterConfigAvailable: 'ClusterConfigAvailable',
  ProxyGroupAvailable: 'ProxyGroupAvailable',
} as const;

export type Reason =
  /** Traffic flows. */
  | 'ProxyCreated'
  /** Waiting for something that is on its way, or that the message says to create. */
  | 'ProxyPending'
  /** The object asks for something that cannot or may not be done. It needs an edit. */
  | 'ProxyInvalid'
  /** The cluster or the control plane refused or failed. It is retried. */
  | 'ProxyFailed';

/** How things stand, before it is dressed as a condition. */
export interface Verdict {
  reason: Reason;
  message: string;
}

export const created = (message: string): Verdict => ({ reason: 'ProxyCreated', message });
export const pending = (message: string): Verdict => ({ reason: 'ProxyPending', message });
export const invalid = (message: string): Verdict => ({ reason: 'ProxyInvalid', message });
export const failed = (message: string): Verdict => ({ reason: 'ProxyFailed', message });

const MAX_MESSAGE = 4000;

/** Whole seconds, as the API server stores times. */
export function timestamp(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(/\.\d+Z$/, 'Z');
}

export function secondsSince(time: string | null | undefined, now: number): number {
  const then = Date.parse(time ?? '');
  return Number.isNaN(then) ? 0 : (now - then) / 1000;
}

export function findCondition(conditions: Condition[] | null | undefined, type: string): Condition | undefined {
  return conditions?.find((condition) => condition.type === type);
}

/** The time moves only with the status, so that a settled object costs no write. */
export function nextCondition(
  previous: Condition[] | null | undefined,
  { type, met, reason, message }: { type: string; met: boolean; reason: string; message: string },
  now: number,
  observedGeneration?: number,
): Condition {
  const status = met ? 'True' : 'False';
  const before = findCondition(previous, type);
  const lastTransitionTime = (before?.status === status && before.lastTransitionTime) || timestamp(now);
  return { type, status, reason, message: truncate(message, MAX_MESSAGE), lastTransitionTime, observedGeneration };
}

export function proxyCondition(previous: Condition[] | null | undefined, verdict: Verdict, now: number): Condition {
  return nextCondition(
    previous,
    { type: ConditionType.proxy, met: verdict.reason === 'ProxyCreated', ...verdict },
    now,
  );
}

/** The earliest of the wishes to be called again. */
export function soonest(...seconds: (number | undefined)[]): number | undefined {
  const wishes = seconds.filter((wish) => wish !== undefined);
  return wishes.length > 0 ? Math.max(1, Math.ceil(Math.min(...wishes))) : undefined;
}

/** Checks often at first and then less, so that a long wait stays cheap. */
export function backOff(waitedSeconds: number, least: number): number {
  return Math.min(30, Math.max(least, waitedSeconds / 4));
}
