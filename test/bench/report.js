// Turns outcomes into Markdown. An outcome has `rows` of { measure, result, target, met } and `tables` of
// { title, head, lines }, or an `error`.
import { execFileSync } from 'node:child_process';
import os from 'node:os';
import { basename } from 'node:path';
import { figure } from './support/figures.js';

const cell = (value) => String(value).replace(/\s+/g, ' ').replaceAll('|', '\\|');
const table = (head, lines) =>
  [head, head.map(() => '---'), ...lines].map((line) => `| ${line.map(cell).join(' | ')} |`).join('\n');

function verdict(met) {
  if (met === undefined) return 'reported';
  return met ? 'met' : '**MISSED**';
}

export function describeMachine() {
  const version = (program) => execFileSync(program, ['--version'], { encoding: 'utf8' }).trim();
  const peer = process.env.BENCH_PEER_SOURCE;
  return (
    `${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${figure(os.totalmem() / 2 ** 30)} GiB, ` +
    `Linux ${os.release()}, load ${figure(os.loadavg()[0])} at the start. ${version('kube-apiserver')}, ` +
    `hooks on Node ${version(process.env.BENCH_NODE)}${peer ? `, peer from ${basename(peer)}` : ''}.`
  );
}

export function render(outcomes, { scale, namespaces }, machine) {
  const lines = outcomes.flatMap(({ name, rows, error }) =>
    error
      ? [[name, error.slice(0, 300), '', '**FAILED**']]
      : rows.map(({ measure, result, target = '', met }) => [measure, result, target, verdict(met)]),
  );
  const details = outcomes.flatMap(({ tables = [] }) => tables);
  const durations = outcomes.map(({ name, seconds }) => `${name} ${seconds ? `${Math.round(seconds)} s` : 'unknown'}`);
  return [
    ...(scale < 1 ? [`At scale ${scale}. The targets are meant for scale 1.`] : []),
    table(['Measure', 'Result', 'Target', 'Verdict'], lines),
    ...details.map(({ title, head, lines }) => `${title}:\n\n${table(head, lines)}`),
    `Machine: ${machine}`,
    `Namespaces with Services: ${namespaces}. Time taken: ${durations.join(', ')}.`,
  ].join('\n\n');
}
