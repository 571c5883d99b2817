// The cluster's processes: what they have used, and their end.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { daemonRuns, inClusterDirectory, stopDaemon } from '../../cluster/support/cluster.js';
import { eventually } from '../../cluster/support/eventually.js';
import { sum } from './figures.js';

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

/** What every process together has used. */
export function machineCpuSeconds() {
  const [user, nice, system, , , irq, softIrq] = readFileSync('/proc/stat', 'utf8').match(/\d+/g).map(Number);
  return sum([user, nice, system, irq, softIrq]) / TICKS_PER_SECOND;
}

/** Sums a reading over the processes that the containers now run. */
function sumOver(containerStatuses, read) {
  const containers = containerStatuses.map(({ containerID }) => containerID.split('//')[1]);
  const readIfTheirs = (pid) => {
    try {
      const cgroup = readFileSync(`/proc/${pid}/cgroup`, 'utf8');
      return containers.some((id) => cgroup.includes(id)) ? read(pid) : 0;
    } catch {
      // It has ended since it was listed.
      return 0;
    }
  };
  return sum(readdirSync('/proc').filter(Number).map(readIfTheirs));
}

/** The resident memory of a pod, in MiB. */
export const podMemory = ({ status }, which = 'peak') => sumOver(status.containerStatuses, (pid) => memory(pid)[which]);

/** By the name of the container. */
export const podCpuSeconds = ({ status }) =>
  Object.fromEntries(status.containerStatuses.map((container) => [container.name, sumOver([container], cpuSeconds)]));
