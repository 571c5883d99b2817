// The cluster's processes: what they have used, and their end.
import { existsSync, readFileSync } from 'node:fs';
import { daemonRuns, inClusterDirectory, stopDaemon } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';

const TICKS_PER_SECOND = 100;

export const pidOf = (daemon) => Number(readFileSync(inClusterDirectory(`daemons/${daemon}.pid`), 'utf8'));

/** Returns once every thread has ended, since until then the ports are taken. */
export async function kill(daemon) {
  if (!(await daemonRuns(daemon))) return;
  const pid = pidOf(daemon);
  await stopDaemon(daemon, 'KILL');
  await eventually(`${daemon} is gone`, () => !existsSync(`/proc/${pid}`));
}

export function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

/** Resident memory in MiB: `{ present, peak }`. */
export function memory(pid) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const read = (field) => Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(status)[1]) / 1024;
  return { present: read('VmRSS'), peak: read('VmHWM') };
}
