// tailnet-lb installed from its manifests in a cluster with real pods, and a real client on the tailnet.
import { startMetacontroller } from '../../cluster/support/metacontroller.js';
import { install, useOAuth } from '../../cluster/support/product.js';
import { startTailnet } from '../../cluster/support/tailnet.js';

let installation;

async function installOnce() {
  const [tailnet] = await Promise.all([startTailnet(), startMetacontroller()]);
  const [client] = await Promise.all([tailnet.startClient(), install({ OPERATOR_LOGIN_SERVER: tailnet.url })]);
  await useOAuth(tailnet);
  return { tailnet, client };
}

/** The measures that need it share one. */
export const installed = () => (installation ??= installOnce());
