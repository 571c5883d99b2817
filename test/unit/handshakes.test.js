// A proxy's lifecycle hooks, run by a real shell beside a script that prints what the tailscale command would.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { startHooks } from './support/hooks.js';
import { service } from './support/objects.js';
import { expose } from './support/reconcile.js';

const podOf = async (env, annotations) =>
  (await expose(startHooks({ env }), service({ annotations }))).statefulSet.spec.template.spec;
const { lifecycle } = (await podOf()).containers[0];

/** A line of `tailscale status`, as cmd/tailscale/cli/status.go prints it. */
const peer = (host, owner, system, state = '-') => `100.64.0.${host}  device-${host}  ${owner}  ${system}  ${state}`;

/** Returns the commands that the hook gave, other than `status`, each with its input. */
async function run(t, { exec }, peers, lastPeers) {
  // The path of a testdir can be too long for a socket.
  const directory = mkdtempSync(join(tmpdir(), 'handshakes.'));
  const at = (name) => join(directory, name);
  const socket = createServer().listen(at('tailscaled.sock'));
  await once(socket, 'listening');
  t.teardown(() => (socket.close(), rmSync(directory, { recursive: true })));
  mkdirSync(at('peers'));
  if (lastPeers) writeFileSync(at('peers/0'), lastPeers);
  writeFileSync(at('status'), [...peers, '', '# Health check:', '#     - a warning'].join('\n'));
  writeFileSync(at('calls'), '');
  const program = `case "$*" in
    *--json*) echo '"Relay": "nyc",' ;;
    status*) cat status ;;
    debug*) echo "$*:$(cat)" >>calls ;;
    *) echo "$*" >>calls ;;
  esac`;
  writeFileSync(at('tailscale'), `#!/bin/sh\n${program}`, { mode: 0o755 });
  const [shell, flag, script, ...rest] = exec.command;
  const here = script.replaceAll('/var/run/tailscale', directory).replaceAll('/etc/tspeers', at('peers'));
  execFileSync(shell, [flag, `${here}\nwait`, ...rest], {
    cwd: directory,
    env: { PATH: `${directory}:/usr/bin:/bin` },
  });
  return readFileSync(at('calls'), 'utf8').split('\n').filter(Boolean);
}

const pinged = async (t, peers, lastPeers) =>
  (await run(t, lifecycle.postStart, peers, lastPeers)).map((call) => Number(/^ping --tsmp .*\.(\d+)$/.exec(call)[1]));

t.test("a new pod pings the last pod's peers, then computers, then tagged devices, and no other phone", async (t) => {
  const peers = [
    peer(1, 'tagged-devices', 'linux'),
    peer(2, 'user@', 'iOS'),
    peer(3, 'user@', 'android'),
    peer(4, 'user@', 'macOS'),
    peer(5, 'user@', 'windows', 'offline, last seen 3d ago'),
    peer(22, 'user@', 'iOS'),
  ];
  t.same(await pinged(t, peers), [4, 1]);
  t.same(await pinged(t, peers, ' 100.64.0.22  192.0.2.1 "; reboot; $(reboot)'), [22, 4, 1]);
});

t.test('a peer that is shown as offline is pinged only if the last pod was serving it', async (t) => {
  const peers = [
    peer(1, 'user@', 'linux', 'offline, last seen 1m ago'),
    peer(2, 'user@', 'linux', 'idle; offers exit node; offline'),
    peer(3, 'offline@', 'linux'),
  ];
  t.same(await pinged(t, peers), [3]);
  t.same(await pinged(t, peers, ' 100.64.0.2 '), [2, 3]);
});

t.test('it pings 16 peers at most', async (t) => {
  const peers = Array.from({ length: 200 }, (_, index) => peer(index + 1, 'user@', 'linux'));
  const hosts = await pinged(t, peers, ' 100.64.0.200 ');
  t.same([hosts.length, hosts[0]], [16, 200]);
});

t.test('a pod that stops records its active peers', async (t) => {
  const peers = [
    peer(1, 'user@', 'iOS', 'active; relay "nyc", tx 1 rx 1'),
    peer(2, 'user@', 'linux', 'idle, tx 1 rx 1'),
    peer(3, 'tagged-devices', 'linux', 'active; direct 192.0.2.1:41641'),
  ];
  t.same(await run(t, lifecycle.preStop, peers), [
    'debug dev-store-set --danger active_peers -: 100.64.0.1  100.64.0.3 ',
  ]);
});

t.test('only the stock image is known to have a shell, and any other keeps the longer wait', async (t) => {
  const images = {
    'docker.io/tailscale/tailscale:v1.102.5': true,
    'ghcr.io/tailscale/tailscale:stable': true,
    [`tailscale/tailscale@sha256:${'0'.repeat(64)}`]: true,
    'registry.example.com/tailscale:v1.102.5': true,
    'registry.example.com/hardened/tailscale:latest': false,
    'registry.example.com/tailscale/tailscale-distroless:v1.102.5': false,
  };
  for (const [PROXY_IMAGE, isStock] of Object.entries(images)) {
    const { containers, volumes } = await podOf({ PROXY_IMAGE }, { 'tailnet-lb.dev/replicas': '2' });
    const [{ lifecycle, readinessProbe }] = containers;
    const wait = readinessProbe.periodSeconds * (readinessProbe.successThreshold - 1);
    const sources = volumes.find(({ name }) => name === 'peers')?.projected.sources.length;
    t.same([Boolean(lifecycle), wait, sources], isStock ? [true, 6, 2] : [false, 9, undefined], PROXY_IMAGE);
  }
});
