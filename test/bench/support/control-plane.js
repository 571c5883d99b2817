// Gives each trial an empty cluster, and follows objects in it.
import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { inClusterDirectory, kube, ref, startApiServer, startDaemon } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';
import { kill } from './processes.js';

const MANAGER = 'kube-controller-manager';
const bootCommand = readFileSync(inClusterDirectory(`daemons/${MANAGER}.command`), 'utf8')
  .split('\0')
  .slice(0, -1);
let used = false;

/** Erasing etcd is quicker than deleting objects, and leaves no side the other's CRDs or warm caches. */
export async function emptyCluster() {
  await kill(MANAGER);
  if (used) {
    await kill('kube-apiserver');
    await kill('etcd');
    await rm(inClusterDirectory('state/etcd'), { recursive: true });
    await startDaemon('etcd');
    await startApiServer();
  }
  used = true;
  await startDaemon(MANAGER, [...bootCommand, '--controllers=-statefulset-controller']);
  await eventually('the controller manager works', () => kube.get(ref('ServiceAccount', 'default', 'default')));
}

/** Passes on every version of every object of a kind, through restarts of the API server, until the signal. */
export async function follow(kind, signal, onObject) {
  while (!signal.aborted) {
    try {
      const { items, resourceVersion } = await kube.snapshot(ref(kind));
      if (signal.aborted) return;
      items.forEach(onObject);
      for await (const { type, object } of kube.watch(ref(kind), resourceVersion)) {
        if (signal.aborted) return;
        if (type === 'ADDED' || type === 'MODIFIED') onObject(object);
      }
    } catch {
      await sleep(200);
    }
  }
}
