import { CredentialSource, type CredentialOptions } from '../control-plane/credentials.js';
import type { Settings } from '../model/generated.js';
import type { Log } from '../telemetry/log.js';
import { Metrics } from '../telemetry/metrics.js';

const ignore = (): void => undefined;

/** For commands that report in their own words, and that nobody scrapes. */
export function withoutTelemetry(): { log: Log; metrics: Metrics } {
  return { log: { debug: ignore, info: ignore, warn: ignore, error: ignore }, metrics: new Metrics() };
}

export function credentialsFrom(settings: Settings, read: NonNullable<CredentialOptions['read']>): CredentialSource {
  return new CredentialSource({ settings, fetch, now: Date.now, read, ...withoutTelemetry() });
}
