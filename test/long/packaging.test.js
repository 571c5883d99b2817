// Installs the package with the real npm and no network, from the cache that `npm ci` has filled.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import t from 'tap';
import { ROOT, start, startInstall } from '../unit/support/cli.js';
import { findTool, needs } from '../unit/support/tools.js';

const SOURCES = [
  '.gitignore',
  '.npmrc',
  'LICENSE',
  'bundle.js',
  'hooks',
  'package-lock.json',
  'package.json',
  'schemas',
  'tsconfig.json',
];
const read = (file) => JSON.parse(readFileSync(join(ROOT, file), 'utf8'));
const manifest = read('package.json');

// Outside the checkout, where Node cannot find its node_modules.
const scratch = mkdtempSync(join(tmpdir(), 'tailnet-lb-packaging-'));
t.teardown(() => rmSync(scratch, { recursive: true, force: true }));
t.setTimeout(900_000);

const PATH = process.env.PATH.split(':')
  .filter((directory) => !directory.includes('node_modules'))
  .join(':');
const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_/.test(name));
const env = { ...Object.fromEntries(inherited), PATH, npm_config_offline: 'true', npm_config_audit: 'false' };
// tap adds its module loaders to the NODE_OPTIONS of every child.
const run = (cwd, program, ...args) =>
  execFileSync('env', ['-u', 'NODE_OPTIONS', program, ...args], {
    cwd,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
    timeout: 400_000,
  });

const repository = join(scratch, 'repository');
for (const path of SOURCES) cpSync(join(ROOT, path), join(repository, path), { recursive: true });
run(repository, 'git', 'init');
run(repository, 'git', 'add', '.');
const identity = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((it) => ['-c', it]);
run(repository, 'git', ...identity, 'commit', '--message=test');

/** The cache has only the locked versions, so the lock file steers npm to them. It installs just what is depended on. */
function install(name, specifier) {
  const directory = join(scratch, name);
  const lock = read('package-lock.json');
  mkdirSync(directory);
  writeFileSync(join(directory, 'package.json'), '{}');
  writeFileSync(
    join(directory, 'package-lock.json'),
    JSON.stringify({ ...lock, packages: { ...lock.packages, '': {} } }),
  );
  run(directory, 'npm', 'install', '--engine-strict', specifier);
  return directory;
}

async function works(t, directory) {
  const command = join(directory, 'node_modules/.bin/tailnet-lb');
  const launch = (args, settings) =>
    start([command, ...args], { cwd: scratch, env: { PATH: dirname(process.execPath), ...settings } });
  t.notOk(existsSync(join(directory, 'node_modules/typescript')), 'no development tool comes with it');
  t.equal(run(scratch, command, '--version'), `${manifest.version}\n`);
  await t.test('kubectl finds it as a plugin', needs('kubectl'), async (t) => {
    const path = `PATH=${dirname(command)}:${PATH}`;
    t.equal(run(scratch, path, findTool('kubectl'), 'tailnet-lb', '--version'), `${manifest.version}\n`);
  });
  t.match(
    run(scratch, command, 'render', '-f', join(ROOT, 'manifests/examples/load-balancer.yaml')),
    'kind: StatefulSet',
  );

  const { cluster } = await startInstall(t);
  t.same(await once(launch(['doctor', '--kubeconfig', cluster.kubeconfig]), 'exit'), [0, null]);

  const server = launch(['serve'], { PORT: '0' });
  t.teardown(() => server.kill());
  let address;
  for await (const line of createInterface(server.stdout)) if ((address = JSON.parse(line).address)) break;
  t.equal((await fetch(`${address}/healthz`)).status, 200);
}

t.test('it works when installed from npm pack', { timeout: 420_000 }, async (t) => {
  symlinkSync(join(ROOT, 'node_modules'), join(repository, 'node_modules'));
  run(repository, 'npm', 'pack');
  await works(t, install('from-pack', join(repository, `${manifest.name}-${manifest.version}.tgz`)));
});

t.test('it works when installed from a git URL', { timeout: 420_000 }, async (t) => {
  await works(t, install('from-git', `git+file://${repository}`));
});

t.test(
  'a version that is forced here is also a dependency, since npm ignores the overrides of a package',
  async (t) => {
    t.has(manifest.dependencies, manifest.overrides ?? {});
  },
);
