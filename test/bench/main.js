// Reads the arguments, runs the measures in their clusters and prints the report. run.sh prepares what it needs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { MEASURES } from './catalog.js';
import { describeMachine, render } from './report.js';

const MINUTES_PER_MEASURE = 30;
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

const numberWithin = (least, most, accepts) => (text) => {
  const value = Number(text);
  if (value >= least && value <= most && accepts(value)) return value;
  throw new InvalidArgumentError(
    `Give a ${accepts === Number.isInteger ? 'whole ' : ''}number from ${least} to ${most}.`,
  );
};

const listing = Object.entries(MEASURES).map(([name, { about }]) => `  ${name.padEnd(14)} ${about}`);
const program = new Command('npm run bench --')
  .addArgument(new Argument('[measure...]', 'which to run; by default all').choices(Object.keys(MEASURES)))
  .option('--scale <factor>', 'multiplies every count', numberWithin(0.01, 1, Number.isFinite), 1)
  .option('--namespaces <count>', 'how many the Services are spread over', numberWithin(1, 100, Number.isInteger), 10)
  .addOption(new Option('--needs', 'print what run.sh must build').hideHelp())
  .addHelpText('after', `\nMeasures:\n${listing.join('\n')}`)
  .parse();
const { needs, ...options } = program.opts();
const chosen = Object.keys(MEASURES).filter((name) =>
  program.args.length ? program.args.includes(name) : !MEASURES[name].onRequest,
);

function requireRealMetacontroller() {
  for (const name of ['METACONTROLLER_BIN', 'METACONTROLLER_CRDS']) {
    if (!existsSync(process.env[name] ?? '')) {
      program.error(
        `error: ${name} names no file. The stand-in's figures are not Metacontroller's, so set METACONTROLLER_BIN ` +
          'to the real program and METACONTROLLER_CRDS to its CRD file.',
      );
    }
    process.env[name] = resolve(process.env[name]);
  }
}

async function runInCluster(form, names, results) {
  if (!names.length) return;
  const command = [process.execPath, beside('in-cluster.js'), results, JSON.stringify(options), ...names];
  // Only the report goes to standard output.
  const cluster = spawn(beside('../cluster/steps/with-cluster.sh'), [...form, ...command], {
    stdio: ['ignore', 2, 2],
    timeout: names.length * MINUTES_PER_MEASURE * 60_000,
  });
  process.on('exit', () => cluster.kill());
  await once(cluster, 'exit');
}

async function benchmark() {
  const results = mkdtempSync(join(tmpdir(), 'tailnet-lb-bench.'));
  process.on('exit', () => rmSync(results, { recursive: true }));
  process.on('SIGTERM', () => process.exit(143));
  const machine = describeMachine();
  const withPods = chosen.filter((name) => MEASURES[name].images);
  const withoutPods = chosen.filter((name) => !MEASURES[name].images);
  await runInCluster(['--control-plane-only'], withoutPods, results);
  for (const name of withPods) await runInCluster(['--images', process.env.BENCH_IMAGES], [name], results);
  const outcomes = chosen.map((name) => {
    const file = join(results, name);
    return { name, ...(existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : { error: 'it did not end' }) };
  });
  console.log(render(outcomes, options, machine));
  // A missed target is a result. A measure that broke, or found a wrong answer, is a failure.
  if (outcomes.some(({ error }) => error)) process.exitCode = 1;
}

requireRealMetacontroller();
if (needs)
  console.log(['images', 'peer', 'released'].filter((need) => chosen.some((name) => MEASURES[name][need])).join(' '));
else await benchmark();
