// Makes a starting proxy open the WireGuard sessions with its clients. A client hears of the new pod before that pod has
// reached its relay, so the client's own first handshake is lost, and it sends the next one 5 s later.
import type { V1Lifecycle, V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import { SOCKET } from '../../model/dialer.js';
import { podName } from '../../model/names.js';
import { ordinals } from '../../model/objects.js';
import { drainSecondsOf } from '../drain.js';
import { imageOf, isStockImage } from '../image.js';
import type { Blueprint } from '../program.js';

const MAX_PEERS = 16;
/** The state Secret's key for the addresses of the peers that the last pod was serving. */
export const ACTIVE_PEERS_KEY = 'active_peers';
export const PEERS_MOUNT: V1VolumeMount = { name: 'peers', mountPath: '/etc/tspeers', readOnly: true };

/**
 * Waits up to about 30 s for the relay, in the background, and then pings one peer at a time. A TSMP ping goes through
 * WireGuard, so it starts a handshake. The columns of `tailscale status` are address, name, owner, system and state.
 * The last pod's peers come first, even if shown as offline, which a peer is while it reconnects to the control server.
 * Then come people's computers, and then tagged devices. Any other phone is left asleep.
 */
const START = `(for i in $(seq 200); do
test -S ${SOCKET} && tailscale status --json --peers=false | grep -q '"Relay": "[^"]' && break
sleep .15; done
tailscale status --self=false | awk -v last="$(cat ${PEERS_MOUNT.mountPath}/*)" '
$1 !~ /^[0-9a-f.:]+$/ { next }
index(last, " " $1 " ") { print 0, $1; next }
$5 ~ /^offline/ || /; offline/ { next }
$4 !~ /^(iOS|android)$/ { print 1 + ($3 == "tagged-devices"), $1 }' | sort | head -n ${MAX_PEERS} |
while read -r _ ip; do tailscale ping --tsmp -c 1 --timeout 50ms "$ip"; done) >/dev/null 2>&1 &`;

/** Has tailscaled write its active peers to the state Secret, and then drains for `$0` seconds. */
const STOP = `timeout 2 tailscale status --active --self=false | awk '$5 == "active;" && n++ < ${MAX_PEERS} { printf " %s ", $1 }' |
timeout 2 tailscale debug dev-store-set --danger ${ACTIVE_PEERS_KEY} -; sleep "$0"`;

/** Another image may have no shell, and the kubelet kills a container whose postStart hook cannot run. */
export function startsHandshakes(blueprint: Blueprint): boolean {
  return isStockImage(imageOf(blueprint));
}

export function handshakeHooks(blueprint: Blueprint): V1Lifecycle {
  return {
    postStart: { exec: { command: ['/bin/sh', '-c', START] } },
    preStop: { exec: { command: ['/bin/sh', '-c', STOP, String(drainSecondsOf(blueprint))] } },
  };
}

/** Shows a pod the peers of every replica, since clients move between replicas. */
export function handshakeVolumes(blueprint: Blueprint): V1Volume[] {
  if (!startsHandshakes(blueprint)) return [];
  const sources = ordinals(blueprint.mounts).map((ordinal) => ({
    secret: {
      name: podName(blueprint.identity.name, ordinal),
      items: [{ key: ACTIVE_PEERS_KEY, path: String(ordinal) }],
      optional: true,
    },
  }));
  return [{ name: PEERS_MOUNT.name, projected: { sources } }];
}
