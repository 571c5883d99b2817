import { LRUCache } from 'lru-cache';
import { log } from './log.js';

// Like client-go's recorder, this stops reporting on an object that fails again and again.
const EVENTS_PER_OBJECT = 25;
const sent = new LRUCache({ max: 4096, ttl: 300_000, noUpdateTTL: true });

export function warn(store, { apiVersion, kind, metadata: { name, namespace, uid } }, reason, message) {
  log(`${reason} on ${kind} ${namespace ?? ''}/${name}: ${message}`);
  const count = sent.get(uid) ?? 0;
  if (count >= EVENTS_PER_OBJECT) return;
  sent.set(uid, count + 1);
  const time = new Date().toISOString();
  const event = {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { generateName: `${name}-`, namespace: namespace ?? 'default' },
    involvedObject: { apiVersion, kind, name, namespace, uid },
    source: { component: 'metacontroller' },
    type: 'Warning',
    reason,
    message,
    count: 1,
    firstTimestamp: time,
    lastTimestamp: time,
  };
  store.create(event).catch((error) => log(`recording an Event failed: ${error.message}`));
}
