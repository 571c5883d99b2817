// One more member in a large pool, from sending the Service until a client gets an answer at its address.
import assert from 'node:assert/strict';
import { kube, ref } from '../../cluster/support/cluster.js';
import { fetched, LOAD_BALANCER } from '../../cluster/support/product.js';
import { createNamespace, startApp } from '../../cluster/support/workloads.js';
import { figure, median, now, samples, say, spread } from '../support/figures.js';
import { ours } from '../support/ours.js';
import { Services } from '../support/services.js';
import { settle } from '../support/trial.js';
import { installed } from '../support/whole-cluster.js';

const SAMPLES = 5;
const POOL = { domain: 'bench.example', cidrv4: '10.64.0.0/21', numProxies: 4 };
const MEMBER = {
  annotations: { 'tailnet-lb.dev/pool': 'bench' },
  spec: { ...LOAD_BALANCER, selector: { app: 'member' } },
};

export default async function pool({ sized }) {
  const { client } = await installed();
  // Members share one namespace, so that one pod can back them all.
  const namespace = await createNamespace('pool');
  await kube.create({ ...ref('ClusterConfig', 'bench'), spec: POOL });
  await startApp(namespace, 'member');
  const ending = new AbortController();
  const services = new Services([namespace], ending.signal);

  async function addMember() {
    const { began, hostnames, seconds } = await services.expose(1, MEMBER);
    const [ip] = services.addressed.get(hostnames[0]).addresses;
    assert.equal((await fetched(client, `http://${ip}/`, { timeoutMs: 500 })).name, 'member');
    const reached = now() - began;
    await settle({ side: ours });
    return { published: seconds, reached };
  }

  await addMember();
  const count = sized(500);
  const filling = await services.expose(count, MEMBER);
  say(`${count} members in ${figure(filling.seconds)} s`);
  await settle({ side: ours });
  const added = await samples(SAMPLES, addMember);
  ending.abort();
  const addresses = [...services.addressed.values()].flatMap((member) => member.addresses);
  assert.equal(new Set(addresses).size, addresses.length, 'two members share an address');

  const reached = added.map((member) => member.reached);
  const rows = [
    {
      measure: `A pool of ${count} on ${POOL.numProxies} nodes: one more member until reachable`,
      result: `${spread(reached, 's')}; published after ${figure(median(added.map(({ published }) => published)))} s`,
      target: 'under 5 s',
      met: median(reached) < 5,
    },
    { measure: `Filling that pool at once`, result: `${figure(filling.seconds)} s` },
  ];
  return { rows };
}
