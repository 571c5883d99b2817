import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import type { KubeConfig } from '@kubernetes/client-node';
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

export function pathTo(resource: string, namespace: string, name?: string, api = '/api/v1'): string {
  const steps = ['namespaces', namespace, resource, name].filter((step) => step !== undefined);
  return `${api}/${steps.map(encodeURIComponent).join('/')}`;
}

/** Uses the pod's ServiceAccount or the user's kubeconfig. */
export async function connect({ timeoutMs, kubeconfig, context }: ConnectOptions): Promise<KubeApi> {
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
  return clientFor(config, timeoutMs);
}

function clientFor(config: KubeConfig, timeoutMs: number): KubeApi {
  const { server = '', proxyUrl } = config.getCurrentCluster() ?? {};
  const protocol = server.startsWith('https:') ? https : http;
  const agent = new protocol.Agent({ keepAlive: true, maxSockets: 16 });

  async function exchange(method: Method, path: string, body?: object): Promise<{ status: number; reply: unknown }> {
    const contentType = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const options: https.RequestOptions = {
      method,
      headers: { 'content-type': contentType, 'user-agent': 'tailnet-lb' },
    };
    await config.applyToHTTPSOptions(options);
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
