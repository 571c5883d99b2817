// Tells what the cluster looked like when a test failed.
import { appendFile } from 'node:fs/promises';
import { refusalsSince } from './audit.js';
import { inClusterDirectory, kube, kubectl, ref, run } from './cluster.js';

const LOG_LINES = 30;
const EVENT_LINES = 40;

async function section(title, read) {
  const body = await read().catch((error) => `(unavailable: ${error.message})`);
  return `--- ${title}\n${body.trimEnd() || '(none)'}\n`;
}

async function recentEvents() {
  const table = await kubectl(['get', 'events', '--all-namespaces', '--sort-by=.lastTimestamp', '--no-headers']);
  return table.split('\n').slice(-EVENT_LINES).join('\n');
}

async function containerLogs() {
  const pods = await kube.list(ref('Pod')).catch(() => []);
  const logs = pods.flatMap(({ metadata: { namespace, name }, status }) =>
    [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])].map((container) => {
      const previous = Boolean(container.state.waiting && container.restartCount);
      const query = new URLSearchParams({ container: container.name, tailLines: LOG_LINES, previous });
      const path = `/api/v1/namespaces/${namespace}/pods/${name}/log?${query}`;
      return section(`log of ${namespace}/${name} ${container.name}`, () => kube.request('GET', path));
    }),
  );
  return (await Promise.all(logs)).join('');
}

/** Pods, Services, Events, refused requests and the end of each log. Never throws. */
export async function diagnostics() {
  const sections = await Promise.all([
    section('pods and Services', () => kubectl(['get', 'pods,services', '--all-namespaces', '--output=wide'])),
    section('events', recentEvents),
    section('refused requests', async () =>
      (await refusalsSince(0))
        .slice(-LOG_LINES)
        .map((request) => JSON.stringify(request))
        .join('\n'),
    ),
    section('Metacontroller', () => run('tail', [`-n${LOG_LINES}`, inClusterDirectory('logs/metacontroller.log')])),
    containerLogs(),
  ]);
  return sections.join('');
}

/** Call once on a file's root test: the first failed subtest prints diagnostics, and all add to logs/diagnostics.log. */
export function diagnoseFailures(root) {
  const file = inClusterDirectory('logs/diagnostics.log');
  let printed = false;
  root.afterEach(async (test) => {
    if (test.passing()) return;
    const report = `=== after "${test.name}"\n${await diagnostics()}`;
    await appendFile(file, report);
    console.log(printed ? `# diagnostics are in ${file}` : report.replace(/^/gm, '# '));
    printed = true;
  });
}
