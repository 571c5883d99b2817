import { existsSync, readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { hostAndPort } from '../model/addresses.js';
import { asRecord, asString, parseJson } from '../model/json.js';

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH';

/** Wire JSON in and out: client-node's typed clients rename and drop fields. PATCH is a merge patch. */
export interface KubeApi {
  /** Resolves to nothing on 404, and rejects with a KubeError on any other failure. */
  request<Result>(method: Method, path: string, body?: object): Promise<Result | undefined>;
}

export class KubeError extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

export interface ConnectOptions {
  timeoutMs: number;
  kubeconfig?: string;
  context?: string;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

interface Access {
  server: string;
  proxyUrl?: string;
  authorize: (options: https.RequestOptions) => Promise<void> | void;
}

export function pathTo(resource: string, namespace: string, name?: string, api = '/api/v1'): string {
  const steps = ['namespaces', namespace, resource, name].filter((step) => step !== undefined);
  return `${api}/${steps.map(encodeURIComponent).join('/')}`;
}

/** Uses the pod's ServiceAccount or the user's kubeconfig. */
export async function connect(options: ConnectOptions): Promise<KubeApi> {
  return clientFor(podAccess(options) ?? (await kubeconfigAccess(options)), options.timeoutMs);
}

/** A pod needs only two files, which spares it the 40 MiB that client-node takes. */
function podAccess({ kubeconfig, context }: ConnectOptions): Access | undefined {
  const { KUBECONFIG: path, KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = 443 } = process.env;
  const chosen = [kubeconfig, context, path].some(Boolean);
  if (chosen || !host || !existsSync(`${SERVICE_ACCOUNT}/token`)) return undefined;
  return {
    server: `https://${hostAndPort(host, Number(port))}`,
    // Read each time, since the kubelet rotates them.
    authorize(options) {
      const token = readFileSync(`${SERVICE_ACCOUNT}/token`, 'utf8').trim();
      options.ca = readFileSync(`${SERVICE_ACCOUNT}/ca.crt`, 'utf8');
      Object.assign(options.headers ?? {}, { authorization: `Bearer ${token}` });
    },
  };
}

async function kubeconfigAccess({ kubeconfig, context }: ConnectOptions): Promise<Access> {
  // Imported late: it costs most of a second, and hooks with no cluster never need it.
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const config = new KubeConfig();
  if (kubeconfig) config.loadFromFile(kubeconfig);
  else config.loadFromDefault();
  if (context) config.setCurrentContext(context);
  // With no configuration at all, the library invents a user on localhost:8080.
  if (!config.getCurrentCluster() || config.getCurrentContext() === 'loaded-context') {
    throw new KubeError('No cluster is configured. Set KUBECONFIG, or choose a context that exists.');
  }
  const { server = '', proxyUrl } = config.getCurrentCluster() ?? {};
  return { server, proxyUrl, authorize: (options) => config.applyToHTTPSOptions(options) };
}

function clientFor({ server, proxyUrl, authorize }: Access, timeoutMs: number): KubeApi {
  const protocol = server.startsWith('https:') ? https : http;
  const agent = new protocol.Agent({ keepAlive: true, maxSockets: 16 });

  async function exchange(method: Method, path: string, body?: object): Promise<{ status: number; reply: unknown }> {
    const contentType = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const options: https.RequestOptions = {
      method,
      headers: { 'content-type': contentType, 'user-agent': 'tailnet-lb' },
    };
    await authorize(options);
    if (!proxyUrl) options.agent = agent;
    options.signal = AbortSignal.timeout(timeoutMs);
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      protocol
        .request(server.replace(/\/$/, '') + path, options, resolve)
        .on('error', reject)
        .end(JSON.stringify(body));
    });
    return { status: response.statusCode ?? 0, reply: parseJson(await text(response)) };
  }

  return {
    async request<Result>(method: Method, path: string, body?: object): Promise<Result | undefined> {
      const { status, reply } = await exchange(method, path, body).catch((error: unknown) => {
        const code = asString(asRecord(error).code) ?? 'unknown error';
        throw new KubeError(`${server} is unreachable (${code === 'ABORT_ERR' ? 'no answer in time' : code})`);
      });
      if (status === 404) return undefined;
      if (status >= 300) throw new KubeError(asString(asRecord(reply).message) ?? `HTTP ${status}`, status);
      return reply as Result;
    },
  };
}
