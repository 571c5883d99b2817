// The product: two replicas of the hooks, behind a connection that loses and repeats calls.
import { Cluster } from '#hooks/cluster/cluster.js';
import { KubeError } from '#hooks/cluster/kube-api.js';
import { CredentialSource } from '#hooks/control-plane/credentials.js';
import { Hooks } from '#hooks/controllers/hooks.js';
import { loadSettings } from '#hooks/settings/settings.js';
import { Metrics } from '#hooks/telemetry/metrics.js';
import { SECOND } from '../clock.js';
import { apiError, nameOf, overTheWire, TYPES } from './api-server.js';

export const DELETE_DEADLINE_MS = 120 * SECOND;

export class HookReplicas {
  events = [];
  #world;
  #api;
  #settings;
  #replicas;
  #metrics = new Metrics();

  constructor(world, api) {
    this.#world = world;
    this.#api = api;
    const deadline = String(DELETE_DEADLINE_MS / SECOND);
    this.#settings = loadSettings({ ...world.tailnet.access.env, DEVICE_DELETE_DEADLINE_SECONDS: deadline });
    this.#replicas = [this.#start(), this.#start()];
  }

  restartOne() {
    this.#replicas[this.#world.random.between(0, 1)] = this.#start();
  }

  async restartAll() {
    this.#world.requireNoSecret('a metric', await this.#metrics.registry.metrics());
    this.#replicas = this.#replicas.map(() => this.#start());
  }

  async call(hook, request) {
    const world = this.#world;
    const subject = request.parent ?? request.object;
    if (hook === 'customize') return this.#ask(hook, request);
    world.count('hook call');
    const children = Object.values(request.children ?? request.attachments).flatMap(Object.values);
    if ([subject, ...children].some((object) => this.#api.get(object) !== object)) world.count('stale call');

    if (world.strikes('repeated call', 0.03, nameOf(subject))) await this.#ask(hook, request);
    const reply = await this.#ask(hook, request);
    await world.pause(1, 20);
    if (world.strikes('lost hook reply', 0.03, nameOf(subject))) throw apiError(502, 'the connection was reset');
    const status = JSON.stringify(reply.status ?? null);
    world.requireNoSecret(`the status of ${nameOf(subject)}`, status);
    if (request.parent) world.note(`${hook} ${nameOf(subject)}: ${summary(reply)}`);
    return reply;
  }

  async #ask(hook, request) {
    try {
      return overTheWire(await this.#world.random.pick(this.#replicas)[hook](request));
    } catch (error) {
      this.#world.require(false, `the ${hook} hook failed: ${error.stack}`);
      throw error;
    }
  }

  #start() {
    const world = this.#world;
    const { now } = world.clock;
    const { fetch, access } = world.tailnet;
    const write = (fields, message) => world.requireNoSecret('the log', `${JSON.stringify(fields)} ${message}`);
    const log = { debug: write, info: write, warn: write, error: write };
    const shared = { settings: this.#settings, log, metrics: this.#metrics, now };
    const credentials = new CredentialSource({ ...shared, fetch, read: (setting) => access.files[setting] });
    const cluster = new Cluster({ request: (...call) => this.#serveKubernetes(...call) }, log, now);
    return new Hooks({ ...shared, credentials, cluster });
  }

  async #serveKubernetes(method, path, body) {
    const [namespace, resource, name] = path.split('?')[0].split('/').slice(4);
    if (method !== 'GET') {
      this.#world.count('cluster write', `${method} ${namespace}/${name ?? resource} ${body.message ?? ''}`);
      this.#world.requireNoSecret(path, JSON.stringify(body));
    }
    if (resource === 'events') {
      if (method === 'GET') return { items: [] };
      if (!this.#api.acceptsCreation(namespace)) throw new KubeError(`namespace ${namespace} is being deleted`, 403);
      this.events.push(body);
      return body;
    }
    if (resource === 'pods' && this.#world.strikes('failed pod call', 0.05, `${namespace}/${name}`)) {
      throw new KubeError('no answer in time');
    }
    const object = this.#api.find(TYPES.find((type) => type.resource === resource).kind, namespace, name);
    if (method === 'GET' || !object) return object;
    return this.#api.edit(object, (copy) => {
      if (body.data) copy.data = { ...copy.data, ...body.data };
      else copy.metadata.annotations = { ...copy.metadata.annotations, ...body.metadata.annotations };
    });
  }
}

function summary({ status: { devices = [], conditions }, finalized }) {
  return `[${devices.map(({ id, gone }) => (gone ? `${id} gone` : id))}] ${finalized ? 'finalized' : conditions[0].message}`;
}
