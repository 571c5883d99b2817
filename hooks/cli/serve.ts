import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext, type Server } from 'node:tls';
import { setFlagsFromString } from 'node:v8';
import type { FastifyInstance } from 'fastify';
import { LRUCache } from 'lru-cache';
import { collectDefaultMetrics } from 'prom-client';
import { Cluster } from '../cluster/cluster.js';
import { readOrCreateToken } from '../cluster/hook-token.js';
import type { KubeApi } from '../cluster/kube-api.js';
import { inheritFromDeployment } from '../cluster/own-deployment.js';
import { Resync } from '../cluster/resync.js';
import { CredentialSource, type CredentialOptions, type FileSetting } from '../control-plane/credentials.js';
import { controlPlaneFetch } from '../control-plane/transport-proxy.js';
import { CONTROLLERS } from '../controllers/kinds.js';
import { WATCH_SECONDS } from '../install/device-watch.js';
import { ObjectMetrics } from '../install/object-metrics.js';
import type { Settings } from '../model/generated.js';
import { messageOf } from '../model/text.js';
import { readSecretFile } from '../settings/secret-file.js';
import { loadSettings, SettingsError } from '../settings/settings.js';
import { createLogger, type Log } from '../telemetry/log.js';
import { Metrics } from '../telemetry/metrics.js';
import { loopbackGuard, tokenGuard, type Guard } from '../webhook/guard.js';
import { Hooks } from '../webhook/hooks.js';
import { buildServer, type ServerOptions } from '../webhook/server.js';

const KUBE_TIMEOUT_MS = 3000;
/** Less than the pod's grace period of 30 s. */
const DRAIN_LIMIT_MS = 20_000;
const CREDENTIALS_CHECK_MS = 1000;
const FILE_KEPT_MS = 100;
const TLS_RELOAD_MS = 60_000;

/** Runs the hooks until SIGTERM or SIGINT, then finishes the calls in progress. */
export async function serve(): Promise<void> {
  // V8's middle compiler keeps 50 MiB, and its heap would grow to several times what is in use. NODE_OPTIONS takes neither flag.
  setFlagsFromString('--no-maglev --heap-growing-percent=30');
  const settings = loadSettings(process.env);
  const log = await createLogger(settings.OPERATOR_LOGGING);
  const stopping = new AbortController();
  const stopped = new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, resolve);
  });

  const metrics = new Metrics();
  collectDefaultMetrics({ register: metrics.registry });
  const { now } = Date;
  const api = settings.CLUSTER_ACCESS ? await connectToCluster() : undefined;
  const cluster = api && new Cluster(api, log, now);
  if (api) new ObjectMetrics(api, metrics.registry, log, now);
  const credentials = new CredentialSource({
    settings,
    read: fileReader(settings),
    fetch: controlPlaneFetch(),
    now,
    log,
    metrics,
  });
  // Poll the credentials, so that the log and the metrics show which are in use even on a replica that gets no calls.
  credentials.current();
  setInterval(() => credentials.current(), CREDENTIALS_CHECK_MS).unref();
  const hooks = new Hooks({ settings, credentials, log, metrics, now, cluster });
  const guard = awaitingOwnImage(chooseGuard(settings, api, log), settings, api, log);
  const tls = readTls(settings);
  const server = buildServer({ hooks, guard, log, metrics, tls });

  const address = await listen(server, settings);
  log.info({ address }, `Listening at ${address}`);
  void guard.unready();
  if (cluster) void watchDevices(hooks, stopping.signal, log);
  if (tls) reloadTls(server, settings, log);
  if (api && settings.HOOK_DEPLOYMENT) {
    const deployment = { namespace: settings.OPERATOR_NAMESPACE, name: settings.HOOK_DEPLOYMENT };
    void new Resync(api, deployment, CONTROLLERS, log).run(stopping.signal);
  }

  await stopped;
  log.info({}, 'Draining');
  stopping.abort();
  setTimeout(() => {
    server.server.closeAllConnections();
  }, DRAIN_LIMIT_MS).unref();
  await server.close();
  await cluster?.drain();
}

/** The syncs of a burst share one read of each credential file. */
function fileReader(settings: Settings): CredentialOptions['read'] {
  const files = new LRUCache<FileSetting, { value: string | undefined }>({
    max: 16,
    ttl: FILE_KEPT_MS,
    memoMethod: (setting) => ({ value: readSecretFile(setting, settings[setting]) }),
  });
  return (setting) => files.memo(setting).value;
}

async function watchDevices(hooks: Hooks, signal: AbortSignal, log: Log): Promise<void> {
  while (!signal.aborted) {
    // Not awaited, so that a slow tailnet delays no other's next round.
    hooks.watchDevices().catch((error: unknown) => {
      log.error({}, `Cannot watch the tailnet's devices: ${messageOf(error)}`);
    });
    await sleep(WATCH_SECONDS * 1000, undefined, { signal }).catch(() => undefined);
  }
}

async function connectToCluster(): Promise<KubeApi> {
  return (await import('../cluster/kube-client.js')).connect({ timeoutMs: KUBE_TIMEOUT_MS });
}

function chooseGuard(settings: Settings, api: KubeApi | undefined, log: Log): Guard {
  const { HOOK_TOKEN_FILE: file, HOOK_TOKEN_SECRET: secret, OPERATOR_NAMESPACE: namespace } = settings;
  if (file) return tokenGuard(() => Promise.resolve(readSecretFile('HOOK_TOKEN_FILE', file)), log, Date.now);
  if (secret && api) return tokenGuard(() => readOrCreateToken(api, namespace, secret), log, Date.now);
  if (secret)
    throw new SettingsError('HOOK_TOKEN_SECRET needs CLUSTER_ACCESS=true. Outside a cluster, use HOOK_TOKEN_FILE.');
  return loopbackGuard;
}

/** Stays unready until the hooks know their own image. Without it, a sync would change every egress proxy's sidecar. */
function awaitingOwnImage(guard: Guard, settings: Settings, api: KubeApi | undefined, log: Log): Guard {
  let isKnown = false;
  async function unready(): Promise<string | undefined> {
    try {
      if (api && !isKnown) await inheritFromDeployment(api, settings);
      isKnown = true;
      return await guard.unready();
    } catch (error) {
      log.warn({}, `The hooks' own Deployment cannot be read: ${messageOf(error)}`);
      return "The hooks' own image is not known yet. The log says why.";
    }
  }
  return { ...guard, unready };
}

async function listen(server: FastifyInstance, { HOST: host, PORT: port }: Settings): Promise<string> {
  try {
    return await server.listen({ host, port });
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    // A node with IPv6 turned off has no `::`.
    if (host === '::' && (code === 'EAFNOSUPPORT' || code === 'EADDRNOTAVAIL'))
      return server.listen({ host: '0.0.0.0', port });
    throw new SettingsError(`Cannot listen on ${host} port ${port} (${code}). Change HOST or PORT.`);
  }
}

function readTls({ TLS_CERT_FILE: cert, TLS_KEY_FILE: key }: Settings): ServerOptions['tls'] {
  if (!cert || !key) return undefined;
  try {
    const pair = { cert: readFileSync(cert), key: readFileSync(key) };
    // Throws here, where the settings can be named, if the files are not PEM or not a pair.
    createSecureContext(pair);
    return pair;
  } catch (error) {
    throw new SettingsError(
      `TLS_CERT_FILE and TLS_KEY_FILE must be a certificate and its key, in readable PEM files: ${messageOf(error)}`,
    );
  }
}

/** Rereads the TLS files periodically, so that a renewed certificate is served without a restart. */
function reloadTls(server: FastifyInstance, settings: Settings, log: Log): void {
  setInterval(() => {
    try {
      (server.server as unknown as Server).setSecureContext({ ...readTls(settings) });
    } catch (error) {
      log.warn({}, messageOf(error));
    }
  }, TLS_RELOAD_MS).unref();
}
