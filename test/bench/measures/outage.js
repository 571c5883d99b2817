// What a client feels, with real pods, for each side: the wait for a first byte, and the outage of a restart.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { kube, ref } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';
import { ingressFor } from '../../cluster/support/ingresses.js';
import { polling } from '../../cluster/support/polling.js';
import { APP, offer, replaced } from '../../cluster/support/scenarios.js';
import { createNamespace, gone, startApp } from '../../cluster/support/workloads.js';
import { growth, median, now, samples, say, spread } from '../support/figures.js';
import { PROXY_CLASS, proxyPodOf, withEachSide } from '../support/whole-cluster.js';

const SAMPLES = 5;
/** A WireGuard client waits this long after one handshake before it starts another, answered or not. */
const HANDSHAKE_SECONDS = 5;
const REST_MS = (HANDSHAKE_SECONDS + 1) * 1000;
const ROWS = [
  { key: 'service', measure: 'Apply to first byte, for a Service' },
  { key: 'web', measure: 'Apply to first byte, for an Ingress' },
  { key: 'deleted', measure: "Outage when a proxy's pod is deleted", limit: 5 },
  { key: 'edited', measure: 'Outage when its class is edited', limit: 5 },
];

/** Takes the samples, each as `{ seconds, lost }`: `lost` counts the client's handshakes that got no answer. */
async function samplesWithLosses(client, take) {
  const handshakes = { sent: 0, answered: 0 };
  const lines = client.followLog((line) => {
    if (line.includes('Sending handshake initiation')) handshakes.sent++;
    if (line.includes('Received handshake response')) handshakes.answered++;
  });
  const taken = await samples(SAMPLES, async (index) => {
    const before = { ...handshakes };
    const seconds = await take(index);
    const { sent, answered } = growth(before, handshakes);
    return { seconds, lost: sent - answered };
  });
  lines.removeAllListeners('line');
  assert(handshakes.answered > 0, "the client's log shows no handshake");
  return taken;
}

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

async function feel({ side, tailnet }) {
  const client = await tailnet.startClient({ hostname: 'watched', verbose: true });
  const namespace = await createNamespace('outage');
  await startApp(namespace, APP);
  const host = (name) => `${name}.${tailnet.domain}`;
  const ingress = (name) =>
    kube.create(ingressFor(namespace, name, { '/': [APP, 80] }, { spec: { tls: [{ hosts: [name] }] } }));
  const service = await samplesWithLosses(client, (index) =>
    firstByte(client, `http://${host(`tcp-${index}`)}/`, () => offer(namespace, `tcp-${index}`)),
  );
  const web = await samplesWithLosses(client, (index) =>
    firstByte(client, `https://${host(`web-${index}`)}/`, () => ingress(`web-${index}`)),
  );
  const [kept, url] = [await offer(namespace, 'kept'), `http://${host('kept')}/`];
  await answerTimes(client, url, (times) => answersAfter(times, 0));
  const deleted = await samplesWithLosses(client, () => outage(client, url, kept, (pod) => kube.delete(pod)));
  const edited = await samplesWithLosses(client, () => outage(client, url, kept, editClass));
  say(`${side.name}: ${JSON.stringify({ service, web, deleted, edited })}`);
  return { service, web, deleted, edited };
}

const samplesLosing = (taken) => `${taken.filter(({ lost }) => lost > 0).length} of ${taken.length}`;

function timeLessWaits(taken) {
  const rest = taken.map(({ seconds, lost }) => seconds - lost * HANDSHAKE_SECONDS);
  return spread(rest, 's');
}

export default async function outages() {
  const sides = await withEachSide(feel);
  const rows = ROWS.map(({ key, measure, limit }) => {
    const [own, other] = sides.map((side) => side[key].map(({ seconds }) => seconds));
    return {
      measure,
      result: `${spread(own, 's')}, the peer ${spread(other, 's')}`,
      target: `${limit ? `under ${limit} s, and ` : ''}no longer than the peer's`,
      met: median(own) <= median(other) && median(own) < (limit ?? Infinity),
    };
  });
  const columns = { 'Samples with a lost handshake': samplesLosing, "Without the client's wait": timeLessWaits };
  const head = ['', ...Object.keys(columns).flatMap((own) => [own, "The peer's"])];
  const lines = ROWS.map(({ key, measure }) => [
    measure,
    ...Object.values(columns).flatMap((cell) => sides.map((side) => cell(side[key]))),
  ]);
  return { rows, tables: [{ title: "The client's handshakes", head, lines }] };
}
