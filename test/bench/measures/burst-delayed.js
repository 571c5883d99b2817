import { figure, sum } from '../support/figures.js';
import { ours, placed, released } from '../support/ours.js';
import { peer } from '../support/peer.js';
import { race } from './burst.js';

const total = (byDaemon) => sum(Object.values(byDaemon));

function ratioRow(measure, unit, own, [name, other], most) {
  return {
    measure,
    result: `${figure(own)} ${unit}, ${name} ${figure(other)} ${unit}: ${figure(own / other)} times as much`,
    target: `at most ${most} times`,
    met: own <= most * other,
  };
}

export default async function burstDelayed(options) {
  const target = { latencyMs: 150, speedUp: 3, target: 'at least 3 times faster than the peer' };
  const { bursts, outcome } = await race(options, [ours, peer, placed, released], target);
  const [own, other, inOperators, old] = bursts;
  outcome.rows.push(
    ratioRow(
      "Its peak memory, Metacontroller's included",
      'MiB',
      total(own.peaks),
      ['the peer', total(other.peaks)],
      2,
    ),
    ratioRow("Its CPU time, Kubernetes' included", 's', total(own.cpu), [released.name, total(old.cpu)], 0.7),
    ratioRow(
      "That CPU time with proxies in the operator's namespace",
      's',
      total(inOperators.cpu),
      ['beside their Services', total(own.cpu)],
      1.15,
    ),
  );
  return outcome;
}
