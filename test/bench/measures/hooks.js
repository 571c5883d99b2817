// The hook process by itself, under the request that Metacontroller sends for a settled Exposure.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import autocannon from 'autocannon';
import { inClusterDirectory, inRepository } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';
import { conditionOf } from '../../cluster/support/product.js';
import { startProgram } from '../../cluster/support/tailnet.js';
import { figure, median, now, samples, spread } from '../support/figures.js';
import { changeSyncWebhook, hooksCommand, hooksReady, HOOKS_URL, ours } from '../support/ours.js';
import { cpuSeconds, kill, memory } from '../support/processes.js';
import { commandWith } from '../support/side.js';
import { withTrial } from '../support/trial.js';

const BARE_PORT = 8081;
const CONNECTIONS = 16;
const ROUNDS = 10;
const STARTS = 5;
const MEMORY_LIMIT_MIB = 220;
/** From the middle of the load to its end. */
const FLAT_GROWTH = 1.05;

/** Points the controller at a recorder that never answers, so that nothing in the cluster changes. */
async function recordRequest() {
  const recorder = createServer();
  await once(recorder.listen(0, '127.0.0.1'), 'listening');
  const arrival = once(recorder, 'request', { signal: AbortSignal.timeout(60_000) });
  const url = `http://127.0.0.1:${recorder.address().port}/sync`;
  await changeSyncWebhook('CompositeController', 'tailnet-lb-exposures', { url });
  const [request] = await arrival;
  const body = await text(request);
  await Promise.all(ours.daemons.map(kill));
  recorder.close().closeAllConnections();
  const headers = { authorization: request.headers.authorization, 'content-type': 'application/json' };
  return { method: 'POST', headers, body };
}

async function withServer([command, ...args], use) {
  const began = now();
  const server = startProgram(command, args);
  try {
    let seconds;
    server.child.stdout.on(
      'data',
      () => (seconds ??= server.log().includes('Listening at') ? now() - began : undefined),
    );
    await eventually('the server listens', () => seconds ?? assert.fail(server.log()), 30);
    return await use({ pid: server.child.pid, seconds });
  } finally {
    await server.stop();
  }
}

/** Every reply must be the expected one, byte for byte. */
async function load({ pid }, url, request, expectBody, calls) {
  const amount = Math.max(CONNECTIONS, Math.round(calls));
  const [began, cpuBefore] = [now(), cpuSeconds(pid)];
  let ended;
  const run = autocannon({ url, ...request, expectBody, amount, connections: CONNECTIONS, bailout: 1, sampleInt: 100 });
  run.on('response', () => (ended = now()));
  const { errors, non2xx, mismatches } = await run;
  assert.deepEqual({ errors, non2xx, mismatches }, { errors: 0, non2xx: 0, mismatches: 0 });
  return { rate: amount / (ended - began), cpuMs: (1000 * (cpuSeconds(pid) - cpuBefore)) / amount, ...memory(pid) };
}

/** Alternates between the two servers, so that both meet the same noise. */
function compare(environment, request, calls) {
  return withServer(hooksCommand(environment), async (hooks) => {
    await hooksReady();
    const reply = await (await fetch(`${HOOKS_URL}/sync`, request)).text();
    assert.equal(conditionOf(JSON.parse(reply))?.status, 'True');
    assert.deepEqual(JSON.parse(reply).status.devices, JSON.parse(request.body).parent.status.devices);
    const bareServer = [process.env.BENCH_NODE, inRepository('test/bench/support/bare-server.js'), BARE_PORT, reply];
    return withServer(commandWith(environment, ...bareServer), (bare) =>
      samples(ROUNDS, async () => ({
        hooks: await load(hooks, `${HOOKS_URL}/sync`, request, reply, calls / ROUNDS),
        bare: await load(bare, `http://127.0.0.1:${BARE_PORT}/sync`, request, reply, calls / ROUNDS / 10),
      })),
    );
  });
}

async function rowsFor(variant, environment, tailnet, request, calls) {
  const start = (root) => withServer(hooksCommand(environment, root), ({ seconds }) => seconds);
  const pairs = await samples(STARTS, async () => [await start(), await start(process.env.RELEASED_SOURCE)]);
  const [starts, oldStarts] = [0, 1].map((index) => pairs.map((pair) => pair[index]));
  await tailnet.resetCalls();
  const rounds = await compare(environment, request, calls);
  // A new process needs one token, for the device listing that it makes even at rest.
  assert.deepEqual(await tailnet.callCounts(), { 'POST /oauth/token': 1 }, 'the recorded Exposure was not settled');
  const [own, bare] = ['hooks', 'bare'].map((server) => median(rounds.map((round) => round[server].rate)));
  const cpu = (server) => `${figure(median(rounds.map((round) => round[server].cpuMs)))} ms of CPU each`;
  const [middle, { present, peak }] = [rounds[ROUNDS / 2 - 1].hooks.present, rounds.at(-1).hooks];
  return [
    {
      measure: `Settled \`/sync\` calls per second, ${figure(request.body.length / 1024)} KiB each, ${variant}`,
      result: `${figure(own)} (${cpu('hooks')}), bare Fastify ${figure(bare)} (${cpu('bare')}): ${figure(own / bare)} of it`,
      target: 'at least 0.6 of bare Fastify',
      met: own / bare >= 0.6,
    },
    {
      measure: `Hook memory over ${figure(calls)} calls, ${variant}`,
      result: `peak ${figure(peak)} MiB; ${figure(middle)} halfway, ${figure(present)} at the end`,
      target: `at most ${MEMORY_LIMIT_MIB} MiB, flat`,
      met: peak <= MEMORY_LIMIT_MIB && present <= middle * FLAT_GROWTH,
    },
    {
      measure: `Time to listen, ${variant}`,
      result: `${spread(starts, 's')}, version 0.1 ${spread(oldStarts, 's')}`,
      // Without cluster access, neither version loads the Kubernetes client, which is most of that time.
      ...(environment.CLUSTER_ACCESS && {
        target: "at most half of version 0.1's",
        met: median(starts) <= median(oldStarts) / 2,
      }),
    },
  ];
}

export default ({ sized }) =>
  withTrial(ours, { namespaces: 1 }, async ({ environment, tailnet }) => {
    const request = await recordRequest();
    const HOOK_TOKEN_FILE = inClusterDirectory('hook-token');
    await writeFile(HOOK_TOKEN_FILE, request.headers.authorization.replace('Bearer ', ''));
    const noCluster = { CLUSTER_ACCESS: undefined, HOOK_TOKEN_SECRET: undefined, HOOK_DEPLOYMENT: undefined };
    const variants = {
      'as shipped': environment,
      'without `CLUSTER_ACCESS`': { ...environment, ...noCluster, HOOK_TOKEN_FILE },
    };
    const rows = [];
    for (const [variant, settings] of Object.entries(variants)) {
      rows.push(...(await rowsFor(variant, settings, tailnet, request, sized(200_000))));
    }
    return { rows };
  });
