// Implements KubeApi with client-node. The library is large, so import this only to connect.
import type { Agent } from 'node:https';
import { isDeepStrictEqual } from 'node:util';
import {
  ApiException,
  createConfiguration,
  HttpMethod,
  KubernetesObjectApi,
  PatchStrategy,
  ServerConfiguration,
  V1DeleteOptions,
  type KubeConfig,
  type KubernetesObject,
  type Middleware,
  type ResponseContext,
  type V1APIResource,
} from '@kubernetes/client-node';
import type { KubeObject } from '../model/generated.js';
import { asRecord, asString, parseJson } from '../model/json.js';
import {
  KubeError,
  Type,
  type KubeApi,
  type KubeType,
  type MergePatch,
  type ObjectName,
  type Selection,
} from './kube-api.js';
import { loadKubeConfig, type ConfigChoice } from './kube-config.js';

const PAGE_SIZE = 500;
/** Without it, the API server would name the HTTP library as the manager of the fields that we write. */
const USER_AGENT = 'tailnet-lb';
/** Skips one of the library's positional options. */
const UNSET = undefined;

/** Uses the user's kubeconfig, or the pod's ServiceAccount. */
export function connect({ timeoutMs, ...choice }: ConfigChoice & { timeoutMs: number }): KubeApi {
  const config = loadKubeConfig(choice);
  return new KubeClient(config, config.getCurrentCluster()?.server ?? '', timeoutMs);
}

const WRITES = {
  create: [HttpMethod.POST, 'application/json'],
  replace: [HttpMethod.PUT, 'application/json'],
  patch: [HttpMethod.PATCH, PatchStrategy.MergePatch],
} as const;

class ObjectApi extends KubernetesObjectApi {
  /** Bypasses the library's serializer, which drops a CRD's `enum` and `default`, and any field newer than itself. */
  async write(action: keyof typeof WRITES, object: KubernetesObject, subresource = ''): Promise<unknown> {
    const [method, contentType] = WRITES[action];
    return this.request(method, (await this.specUriPath(object, action)) + subresource, object, contentType);
  }

  /** The library's `list` takes no resourceVersion. */
  async listPage(type: KubeType, selection: Selection, next: string | undefined): Promise<unknown> {
    const { namespace, fieldSelector, labelSelector, cached } = selection;
    const query = new URLSearchParams({
      ...(fieldSelector && { fieldSelector }),
      ...(labelSelector && { labelSelector }),
      limit: String(PAGE_SIZE),
      ...(next ? { continue: next } : cached && { resourceVersion: '0' }),
    });
    const path = await this.specUriPath(objectOf(type, { namespace, name: '' }), 'list');
    return this.request(HttpMethod.GET, `${path}?${query.toString()}`);
  }

  /** The library has this call only in CoreV1Api, which would add a megabyte of code to the bundle. */
  async createToken(account: Required<ObjectName>, spec: object): Promise<unknown> {
    const path = await this.specUriPath(objectOf(Type.ServiceAccount, account), 'read');
    return this.request(HttpMethod.POST, `${path}/token`, { spec });
  }

  request(method: HttpMethod, path: string, body?: object, contentType = 'application/json'): Promise<unknown> {
    const request = this.configuration.baseServer.makeRequestContext(path, method);
    request.setHeaderParam('Accept', 'application/json');
    if (body) {
      request.setHeaderParam('Content-Type', contentType);
      request.setBody(JSON.stringify(body));
    }
    return this.requestPromise(request);
  }

  /** Throws a 404 for a kind that its API group lacks, just as for a missing group. */
  override async resource(apiVersion: string, kind: string): Promise<V1APIResource> {
    const found = await super.resource(apiVersion, kind);
    if (!found) throw new ApiException(404, `${kind} is not served`, UNSET, {});
    return found;
  }

  /** Bypasses the library's deserializer, which makes Dates, renames fields, and drops a custom list's `continue`. */
  protected override async processResponse<Result extends object>(response: ResponseContext): Promise<Result> {
    if (response.httpStatusCode >= 300) return super.processResponse(response);
    return JSON.parse(await response.body.text()) as Result;
  }
}

class KubeClient implements KubeApi {
  readonly context: string;
  readonly namespace: string | undefined;
  readonly #objects: ObjectApi;

  constructor(
    config: KubeConfig,
    readonly server: string,
    timeoutMs: number,
  ) {
    const configuration = createConfiguration({
      baseServer: new ServerConfiguration(server.replace(/\/$/, ''), {}),
      authMethods: { default: config },
      promiseMiddleware: [onEveryRequest(timeoutMs)],
    });
    this.context = config.getCurrentContext();
    this.namespace = config.getContextObject(this.context)?.namespace;
    this.#objects = new ObjectApi(configuration);
  }

  get<Result>(type: KubeType, name: ObjectName): Promise<Result | undefined> {
    return this.#send(this.#objects.read(objectOf(type, name)));
  }

  async list<Item>({ apiVersion, kind }: KubeType, selection: Selection = {}): Promise<Item[] | undefined> {
    const pages: Item[][] = [];
    let next: string | undefined;
    do {
      const page = await this.#send(this.#objects.listPage({ apiVersion, kind }, selection, next));
      if (!page && !next) return undefined;
      const { items, metadata } = asRecord(page);
      if (!Array.isArray(items))
        throw new KubeError(`The cluster's list of kind ${kind} is incomplete. Try again.`, 410);
      pages.push(items as Item[]);
      next = asString(asRecord(metadata).continue);
    } while (next);
    return pages.flat();
  }

  create(type: KubeType, object: KubeObject): Promise<KubeObject | undefined> {
    return this.#send(this.#objects.write('create', objectOf(type, object.metadata, object)));
  }

  replace(type: KubeType, object: KubeObject): Promise<KubeObject | undefined> {
    return this.#send(this.#objects.write('replace', objectOf(type, object.metadata, object)));
  }

  replaceStatus(type: KubeType, object: KubeObject): Promise<KubeObject | undefined> {
    return this.#send(this.#objects.write('replace', objectOf(type, object.metadata, object), '/status'));
  }

  patch(type: KubeType, name: ObjectName, patch: MergePatch): Promise<KubeObject | undefined> {
    return this.#send(this.#objects.write('patch', objectOf(type, name, patch)));
  }

  async delete(type: KubeType, name: ObjectName, graceSeconds?: number, uid?: string): Promise<void> {
    // The API server ignores the options in the URL once there are any in the body.
    const options = { gracePeriodSeconds: graceSeconds, propagationPolicy: 'Background', preconditions: { uid } };
    const body = uid ? Object.assign(new V1DeleteOptions(), options) : UNSET;
    await this.#send(this.#objects.delete(objectOf(type, name), UNSET, UNSET, graceSeconds, UNSET, 'Background', body));
  }

  async serves({ apiVersion, kind }: KubeType): Promise<boolean> {
    return (await this.#send(this.#objects.resource(apiVersion, kind))) !== undefined;
  }

  version(): Promise<{ gitVersion?: string } | undefined> {
    return this.#send(this.#objects.request(HttpMethod.GET, '/version/'));
  }

  async createToken(account: Required<ObjectName>, audiences: string[], seconds: number): Promise<string | undefined> {
    const request = this.#objects.createToken(account, { audiences, expirationSeconds: seconds });
    return (await this.#send<{ status?: { token: string } }>(request))?.status?.token;
  }

  async #send<Result>(call: Promise<unknown>): Promise<Result | undefined> {
    try {
      return (await call) as Result;
    } catch (error) {
      if (error instanceof ApiException && error.code === 404) return undefined;
      throw this.#explain(error);
    }
  }

  /** Builds our own error, since the library's messages quote the entire response, which may hold a Secret. */
  #explain(error: unknown): KubeError {
    if (error instanceof ApiException) {
      const status = asRecord(parseJson(asString(error.body)));
      return new KubeError(asString(status.message) ?? `HTTP ${error.code}`, error.code);
    }
    if (error instanceof SyntaxError) return new KubeError(`The answer of ${this.server} is not valid JSON.`, 200);
    const { name, code } = asRecord(error);
    const cause = name === 'AbortError' ? 'no answer in time' : (asString(code) ?? 'unknown error');
    return new KubeError(`${this.server} is unreachable (${cause})`);
  }
}

/** Reuses one agent until the credentials change. The library makes one, and so a TLS handshake, for each request. */
function onEveryRequest(timeoutMs: number): Middleware {
  let kept: Agent | undefined;
  return {
    pre(request) {
      const made = request.getAgent() as Agent;
      if (!kept || !isDeepStrictEqual(kept.options, made.options)) kept = Object.assign(made, { keepAlive: true });
      request.setAgent(kept);
      request.setSignal(AbortSignal.timeout(timeoutMs));
      request.setHeaderParam('User-Agent', USER_AGENT);
      return Promise.resolve(request);
    },
    post: (response) => Promise.resolve(response),
  };
}

/** The library takes the type and the name from the body. */
function objectOf(
  { apiVersion, kind }: KubeType,
  { name, namespace }: ObjectName,
  fields: { metadata?: object } = {},
): KubeType & { metadata: ObjectName } {
  return { ...fields, apiVersion, kind, metadata: { ...fields.metadata, name, namespace } };
}
