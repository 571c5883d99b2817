// What a client feels, with real pods, for each side: the wait for a first byte, and the outage of a restart.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { kube, ref } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';
import { ingressFor } from '../../cluster/support/ingresses.js';
import { polling } from '../../cluster/support/polling.js';
import { APP, offer, replaced } from '../../cluster/support/scenarios.js';
import { createNamespace, gone, startApp } from '../../cluster/support/workloads.js';
import { figure, now, samples, say, sum } from '../support/figures.js';
import { PROXY_CLASS, proxyPodOf, withEachSide } from '../support/whole-cluster.js';

const SAMPLES = 20;
const WORST_SECONDS = 3;
/** A WireGuard client waits this long after one handshake before it starts another, answered or not. */
const HANDSHAKE_SECONDS = 5;
const REST_MS = (HANDSHAKE_SECONDS + 1) * 1000;
const ROWS = [
  { key: 'service', measure: 'Apply to first byte, for a Service' },
  { key: 'web', measure: 'Apply to first byte, for an Ingress' },
  { key: 'deleted', measure: "Outage when a proxy's pod is deleted" },
  { key: 'edited', measure: 'Outage when its class is edited' },
];

/** Asks every 100 ms, each time on a new connection, until `isDone`. Resolves to the times of the answers. */
async function answerTimes(client, url, isDone) {
  const times = [];
  async function probe() {
    if ((await client.fetch(url, { timeoutMs: 2500 })).json?.name === APP) times.push(now());
  }
  await polling({ probe }, () => isDone(times));
  return times;
}

const answersAfter = (times, moment) => eventually('it answers', () => times.at(-1) > moment, 120);

async function firstByte(client, url, apply) {
  const began = now();
  const source = await apply();
  const [first] = await answerTimes(client, url, (times) => answersAfter(times, began));
  await kube.delete(source);
  await gone(source);
  await eventually('its proxy is gone', async () => !(await proxyPodOf(source)));
  return first - began;
}

/** The longest time with no answer, from before the disturbance until the next pod answers. */
async function outage(client, url, service, disturb) {
  await sleep(REST_MS);
  const pod = await proxyPodOf(service);
  const times = await answerTimes(client, url, async (answered) => {
    await answersAfter(answered, now());
    await disturb(pod);
    await replaced(pod);
    await answersAfter(answered, now());
  });
  assert(times.length > 1, 'it never answered');
  return Math.max(...times.slice(1).map((time, index) => time - times[index]));
}

const editClass = () =>
  kube.patch(ref('ProxyClass', PROXY_CLASS), {
    spec: { statefulSet: { pod: { annotations: { edited: String(Date.now()) } } } },
  });

async function feel({ side, tailnet, client }, count) {
  const namespace = await createNamespace('outage');
  await startApp(namespace, APP);
  const host = (name) => `${name}.${tailnet.domain}`;
  const ingress = (name) =>
    kube.create(ingressFor(namespace, name, { '/': [APP, 80] }, { spec: { tls: [{ hosts: [name] }] } }));
  const service = await samples(count, (index) =>
    firstByte(client, `http://${host(`tcp-${index}`)}/`, () => offer(namespace, `tcp-${index}`)),
  );
  const web = await samples(count, (index) =>
    firstByte(client, `https://${host(`web-${index}`)}/`, () => ingress(`web-${index}`)),
  );
  const [kept, url] = [await offer(namespace, 'kept'), `http://${host('kept')}/`];
  await answerTimes(client, url, (times) => answersAfter(times, 0));
  const deleted = await samples(count, () => outage(client, url, kept, (pod) => kube.delete(pod)));
  const edited = await samples(count, () => outage(client, url, kept, editClass));
  say(`${side.name}: ${JSON.stringify({ service, web, deleted, edited })}`);
  return { service, web, deleted, edited };
}

const mean = (values) => sum(values) / values.length;
const meanAndWorst = (values) => `mean ${figure(mean(values))} s, worst ${figure(Math.max(...values))} s`;

export default async function outages({ sized }) {
  const sides = await withEachSide((trial) => feel(trial, sized(SAMPLES)));
  const rows = ROWS.map(({ key, measure }) => {
    const [own, other] = sides.map((side) => side[key]);
    return {
      measure,
      result: `${meanAndWorst(own)}; the peer ${meanAndWorst(other)}`,
      target: `none over ${WORST_SECONDS} s, and a mean of at most a third of the peer's`,
      met: Math.max(...own) <= WORST_SECONDS && mean(own) <= mean(other) / 3,
    };
  });
  const waits = (taken) => `${taken.filter((seconds) => seconds > HANDSHAKE_SECONDS).length} of ${taken.length}`;
  const lines = ROWS.map(({ key, measure }) => [measure, ...sides.map((side) => waits(side[key]))]);
  const head = ['', 'tailnet-lb', 'The peer'];
  return { rows, tables: [{ title: `Samples over ${HANDSHAKE_SECONDS} s, as after a lost handshake`, head, lines }] };
}
