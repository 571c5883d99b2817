// Calls a controller's hooks over HTTP. Tokens and certificates are read once, when the controller starts.
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';

const CREDENTIAL_FIELDS = ['caBundle', 'authorization', 'basicAuth', 'clientTLS'];
const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const IDLE_CONNECTION_MS = 90_000;

const milliseconds = (duration) =>
  [...duration.matchAll(/([\d.]+)(ms|s|m|h)/g)].reduce((sum, [, count, unit]) => sum + count * UNIT_MS[unit], 0);

function urlOf({ url, service, path }) {
  if (url) return url;
  if (!service || !path) throw new Error('a webhook needs either url, or service and path');
  return `${service.protocol ?? 'http'}://${service.name}.${service.namespace}:${service.port ?? 80}${path}`;
}

// Any credential on the webhook itself hides the whole of the matching endpointConfigs entry.
function credentialsOf(webhook, endpointConfigs = []) {
  if (CREDENTIAL_FIELDS.some((field) => webhook[field])) return webhook;
  const { host, hostname, port, protocol } = new URL(urlOf(webhook));
  const spellings = [host, `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  return endpointConfigs.find((config) => spellings.includes(config.host.toLowerCase())) ?? {};
}

async function readKey(store, kind, { name, namespace, key = 'ca.crt' }) {
  const value = (await store.get({ apiVersion: 'v1', kind, metadata: { name, namespace } }))?.data?.[key];
  if (value === undefined) throw new Error(`${kind} ${namespace}/${name} is missing or lacks the key ${key}`);
  return kind === 'Secret' ? Buffer.from(value, 'base64').toString() : value;
}

function readAuthorities(store, { inline, secretRef, configMapRef } = {}) {
  if (secretRef) return readKey(store, 'Secret', secretRef);
  return configMapRef ? readKey(store, 'ConfigMap', configMapRef) : inline;
}

async function connect(store, webhook, endpointConfigs) {
  const url = urlOf(webhook);
  const { authorization, caBundle, basicAuth, clientTLS } = credentialsOf(webhook, endpointConfigs);
  if (basicAuth || clientTLS) throw new Error('the stand-in supports neither basicAuth nor clientTLS');
  const headers = { 'content-type': 'application/json' };
  if (authorization) {
    const token = await readKey(store, 'Secret', authorization.secretRef);
    headers.authorization = `${authorization.type || 'Bearer'} ${token.trim()}`;
  }
  const transport = url.startsWith('https:') ? https : http;
  const ca = await readAuthorities(store, caBundle);
  const agent = new transport.Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS, ca });

  return async (request) => {
    const signal = AbortSignal.timeout(milliseconds(webhook.timeout ?? '10s'));
    const response = await new Promise((resolve, reject) => {
      transport
        .request(url, { method: 'POST', headers, agent, signal }, resolve)
        .on('error', (error) => reject(new Error(`http error: POST ${url}: ${error.message || error.code}`)))
        .end(JSON.stringify(request));
    });
    const body = await text(response);
    if (response.statusCode === 200) return JSON.parse(body);
    const error = new Error(`unsupported status code: ${response.statusCode} body: ${body}`);
    if (response.statusCode === 429) error.retryAfterSeconds = Number(response.headers['retry-after']) || 0;
    throw error;
  };
}

/** Resolves to the `callHook` that a reconciler needs. */
export async function connectHooks(store, { spec: { hooks, endpointConfigs } }) {
  const calls = {};
  for (const [name, { webhook }] of Object.entries(hooks)) calls[name] = await connect(store, webhook, endpointConfigs);
  return (hook, request) => calls[hook](request);
}
