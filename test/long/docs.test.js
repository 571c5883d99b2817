// Runs the shell blocks of the README and docs/, renders their YAML, and follows their links.
// A command that needs no cluster really runs. Any other is checked as far as it can be offline.
import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import t from 'tap';
import { cli, MAIN, ROOT, start } from '../unit/support/cli.js';
import { needs, PATH } from '../unit/support/tools.js';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const DOCS = readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`);
// The two that call the hooks go first, since `start` ends the hooks after 90 s.
const PAGES = [...new Set(['README.md', 'docs/hooks.md', ...DOCS])];
const FENCE = /^( *)```(\w+)\n(.*?)^\1```$/gms;
const TOOLS = needs('helm', 'kubectl', 'jq', 'curl', 'make');

// Each function stands in for a program. What a page applies is collected in $APPLIED, and rendered afterwards.
const PROGRAMS = String.raw`
set -eo pipefail
kubectl() {
  local words=() last= word
  for word; do
    [[ $word != -- ]] || break
    [[ " $* " != *' apply '* ]] || case $last:$word in
      *:https://* | -k:manifests/metacontroller) ;; # These download.
      -k:*) command kubectl kustomize "$word" >/dev/null || return ;;
      -f:*) { echo ---; cat "$word"; } >>"$APPLIED" || return ;;
    esac
    words+=("$word") last=$word
  done
  command kubectl "@{words[@]}" --help >/dev/null || return
  [[ " $* " != *' -o yaml '* ]] || cat manifests/examples/load-balancer.yaml
}
helm() {
  command helm "$@" --help >/dev/null || return
  [[ $1 =~ install|upgrade && $* != *oci://* ]] || return 0
  local word words=()
  for word in "@{@:2}"; do [[ $word =~ ^--(install|reset-then-reuse-values)$ ]] || words+=("$word"); done
  command helm template --kube-version 1.30.0 "@{words[@]}" >/dev/null
}
tailnet-lb() {
  if [[ $1 =~ ^(render|--help)$ || $1$* == explain*' -f '* ]]; then node dist/main.js "$@"; return; fi
  # The first bad argument is reported, and the command does not run.
  [[ $(node dist/main.js "$@" --last 2>&1) == *"unknown option '--last'"* ]]
}
make() {
  command make --dry-run "$@" >/dev/null || return
  [[ ! $1 =~ ^(template|install|deploy)$ ]] || command make template "@{@:2}" >/dev/null
}
npm() {
  [[ $1 =~ ^(ci|install|pack)$ ]] && return
  [[ $1 != run ]] || shift
  jq -e --arg name "$1" '.scripts[$name]' package.json >/dev/null
}
curl() { [[ $* != *localhost:* ]] || command curl "$@"; }
docker() { :; }; tailscale() { :; }; headscale() { :; }
`.replaceAll('@{', '${');

function blocksOf(page) {
  return [...read(page).matchAll(FENCE)].map(([, indent, language, body]) => ({
    language,
    body: body.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

// A checkout of its own, with the files that the pages assume, since the commands write some.
const cwd = t.testdir({
  'tailnet-lb-values.yaml': '{}',
  'my-install': { 'kustomization.yaml': 'resources: [../manifests]' },
});
cpSync(join(ROOT, 'manifests'), join(cwd, 'manifests'), { recursive: true });
for (const name of ['Makefile', 'bundle.js', 'package.json', 'package-lock.json', 'dist', 'hooks', 'test'])
  symlinkSync(join(ROOT, name), join(cwd, name));

const ports = { 8080: await freePort(), 8081: await freePort() };
const hooks = start([process.execPath, MAIN, 'serve'], { env: { PORT: ports[8080] } });
t.teardown(() => hooks.kill());

async function shell(script, APPLIED = '/dev/null') {
  const local = script.replace(/(?<=localhost:|PORT=)808[01]/g, (port) => ports[port]);
  const child = start(['bash', '-c', PROGRAMS + local], {
    cwd,
    env: { PATH: `${dirname(process.execPath)}:${PATH}`, APPLIED },
  });
  child.stdin.end();
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { code, stdout, stderr };
}

await t.test('a wrong command fails', TOOLS, async (t) => {
  t.has(await shell('curl -sf --retry 9 --retry-connrefused localhost:8080/healthz'), { code: 0 }, 'the hooks run');
  for (const command of [
    'kubectl logs --containr router',
    'kubectl describ service web',
    'kubectl apply -f manifests/examples/absent.yaml',
    'helm upgrade tailnet-lb manifests/chart --set gatewayAPI.enabled=true',
    'tailnet-lb sweep --remove',
    'make uninstall',
    'npm run test:absent',
  ])
    t.not((await shell(command)).code, 0, command);
});

const counts = { commands: 0, outputs: 0, values: 0, objects: 0, links: 0 };

// contributing.md's commands run the test suites, this one included.
for (const page of PAGES.filter((page) => page !== 'docs/contributing.md')) {
  await t.test(page, TOOLS, async (t) => {
    const applied = join(cwd, `${page.replace('/', '-')}.yaml`);
    const blocks = blocksOf(page);
    for (const [index, { language, body }] of blocks.entries()) {
      const name = body.split('\n')[0];
      if (language === 'sh') {
        // Bash ignores a failure before &&.
        const { code, stdout, stderr } = await shell(body.replaceAll(/ &&\s/g, '\n'), applied);
        t.equal(code, 0, name, { stderr });
        counts.commands++;
        if (page === 'docs/hooks.md' && blocks[index + 1]?.language === 'text')
          t.equal(stdout.trim(), blocks[index + 1].body.trim(), `output ${++counts.outputs}`);
      } else if (/^(settings|networkPolicy|apiServerProxyConfig):/.test(body)) {
        t.has(await shell(`helm install it manifests/chart -f - <<'EOF'\n${body}EOF`), { code: 0 }, name);
        counts.values++;
      } else if (/^apiVersion: (?!.*fluxcd)/.test(body)) appendFileSync(applied, `---\n${body}`);
    }
    if (!existsSync(applied)) return;
    const { code, stdout, stderr } = await cli(['render', '-f', applied]);
    t.equal(code, 0, 'what it applies renders', { stderr });
    counts.objects += stdout.match(/^kind: StatefulSet$/gm)?.length ?? 0;
    if (page !== 'docs/walk-through.md') return;
    t.match(stdout, /name: service-web$.*name: ingress-site$.*name: gateway-apps$.*^kind: RouteBinding$/ms);
    t.equal(stderr.replace(/.*(has no ClusterIP yet|No certificate is read here).*\n/g, ''), '', 'with no warning');
  });
}

await t.test('every relative link leads to a file, and to a heading there', async (t) => {
  const prose = (page) => read(page).replace(FENCE, '');
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const anchorsOf = (page) => [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => slug(heading));
  for (const page of [...PAGES, 'test/cluster/README.md', 'test/simulation/README.md']) {
    const links = [...prose(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)];
    const broken = links.filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    t.equal(broken.map(([link]) => link).join(' '), '', page);
    counts.links += links.length;
  }
});

for (const [what, least] of Object.entries({ commands: 50, outputs: 6, values: 4, objects: 10, links: 300 }))
  t.ok(counts[what] >= least, `found ${counts[what]} ${what}`);
