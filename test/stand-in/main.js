// A stand-in for Metacontroller 4.17, for machines that lack the real one. It has no hook v1, rolling updates,
// server-side apply, leader election or rate limit, and ignores every flag but the two below.
import { createServer } from 'node:http';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { ApiClient } from '../cluster/support/api-client.js';
import { startController } from './controller.js';
import { warn } from './events.js';
import { log } from './log.js';
import { objectKey, sameType } from './reconcile/objects.js';
import { cachedOfAll } from './reconcile/store.js';
import { WatchedStore } from './watched-store.js';
import { WorkQueue } from './work-queue.js';

const CONTROLLER_TYPES = ['CompositeController', 'DecoratorController'].map((kind) => ({
  apiVersion: 'metacontroller.k8s.io/v1alpha1',
  kind,
}));

const { values: flags } = parseArgs({
  strict: false,
  options: {
    workers: { type: 'string', default: '5' },
    'health-probe-bind-address': { type: 'string', default: '127.0.0.1:8081' },
  },
});

const store = new WatchedStore(new ApiClient(process.env.KUBECONFIG));
const running = new Map();

const controllers = new WorkQueue(CONTROLLER_TYPES.length, async (key) => {
  const controller = (await cachedOfAll(store, CONTROLLER_TYPES)).find((candidate) => objectKey(candidate) === key);
  if (isDeepStrictEqual(running.get(key)?.spec, controller?.spec)) return;
  await running.get(key)?.stop();
  if (running.delete(key)) log(`stopped ${key}`);
  if (!controller) return;
  try {
    running.set(key, { spec: controller.spec, stop: await startController(store, controller, Number(flags.workers)) });
    log(`started ${key}`);
  } catch (error) {
    warn(store, controller, 'CreateError', `Cannot create new controller: ${error.message}`);
    throw error;
  }
});

store.on('change', (before, after = before) => {
  if (CONTROLLER_TYPES.some((type) => sameType(type, after))) controllers.add(objectKey(after));
});

log('this is the STAND-IN for Metacontroller');
await cachedOfAll(store, CONTROLLER_TYPES);
const { hostname, port } = new URL(`http://${flags['health-probe-bind-address']}`);
createServer((_, response) => response.end('ok')).listen(Number(port), hostname);
