import { costTable } from '../support/costs.js';
import { figure } from '../support/figures.js';
import { ours } from '../support/ours.js';
import { peer } from '../support/peer.js';
import { burst, withTrial } from '../support/trial.js';

/** The same burst for each side in turn. The first is tailnet-lb, and the second the peer. */
export async function race({ sized, namespaces }, sides, { latencyMs, speedUp, target }) {
  const count = sized(500);
  const bursts = [];
  for (const side of sides)
    bursts.push(await withTrial(side, { namespaces, latencyMs }, (trial) => burst(trial, count)));
  const [own, other] = bursts;
  const ratio = other.seconds / own.seconds;
  const measure = `${count} new Services, ${latencyMs ? `${latencyMs} ms on each Tailscale API call` : 'no added delay'}`;
  const result = `${figure(own.seconds)} s, the peer ${figure(other.seconds)} s: ${figure(ratio)} times its speed`;
  const rows = [{ measure, result, target, met: ratio >= speedUp }];
  return { bursts, outcome: { rows, tables: [costTable(measure, bursts)], ownSeconds: own.seconds } };
}

export default async (options) =>
  (await race(options, [ours, peer], { latencyMs: 0, speedUp: 1, target: 'no slower than the peer' })).outcome;
