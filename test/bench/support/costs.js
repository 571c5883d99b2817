// Lays out what bursts cost, one column for each.
import { figure, sum } from './figures.js';
import { KUBERNETES } from './trial.js';

function total(byDaemon, daemons) {
  const parts = daemons.map((daemon) => `${daemon} ${figure(byDaemon[daemon])}`);
  return figure(sum(daemons.map((daemon) => byDaemon[daemon]))) + (parts.length > 1 ? ` (${parts.join(', ')})` : '');
}

const LINES = {
  Seconds: ({ seconds }) => figure(seconds),
  'CPU seconds': ({ cpu, side }) => total(cpu, side.daemons),
  'CPU seconds of Kubernetes': ({ cpu }) => figure(sum(KUBERNETES.map((daemon) => cpu[daemon]))),
  'Peak memory, MiB': ({ peaks, side }) => total(peaks, side.daemons),
  'Kubernetes requests per Service': ({ requests, count }) => figure(requests.length / count),
  'Of those, writes': ({ writes, count }) => figure(writes.length / count),
  'Tailscale API calls per Service': ({ tailscaleCalls, count }) => figure(tailscaleCalls / count),
  'Keys per device': ({ keys, count }) => figure(keys / count),
};

export const costTable = (title, bursts) => ({
  title,
  head: ['', ...bursts.map(({ side, count }) => `${side.name}, ${figure(count)}`)],
  lines: Object.entries(LINES).map(([label, read]) => [label, ...bursts.map(read)]),
});
