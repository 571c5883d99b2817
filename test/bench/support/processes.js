// What the kernel says that a process has used.
import { readFileSync } from 'node:fs';
import { inClusterDirectory } from '../../cluster/support/cluster.js';

const TICKS_PER_SECOND = 100;

export const pidOf = (daemon) => Number(readFileSync(inClusterDirectory(`daemons/${daemon}.pid`), 'utf8'));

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
