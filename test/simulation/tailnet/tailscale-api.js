// The calls of Tailscale's API that the product makes.
import { SECOND } from '../clock.js';
import { secretValue } from '../secrets.js';

const NOT_FOUND = [404, { message: 'not found' }];
const DONE = [200, {}];
const TOKEN_SECONDS = 3600;

export function tailscaleApi(world, tailnet) {
  const { now } = world.clock;
  const files = { CLIENT_ID_FILE: 'client', CLIENT_SECRET_FILE: secretValue('tskey-client-', 'client') };
  const tokens = new Map();

  const withDevice = (handle) => (request, id) =>
    tailnet.devices.has(id) ? (handle(tailnet.devices.get(id), request.json) ?? DONE) : NOT_FOUND;

  const describe = ({ id, name, addresses, tags, machineKey, nodeKey, expired }) => ({
    nodeId: id,
    name: `${name}.${tailnet.domain}`,
    addresses,
    tags,
    machineKey: `mkey:${machineKey}`,
    nodeKey: `nodekey:${nodeKey}`,
    keyExpiryDisabled: !expired,
    expires: expired ? new Date(now() - 10 * SECOND).toISOString() : '0001-01-01T00:00:00Z',
  });

  function grantToken({ body }) {
    if (new URLSearchParams(body).get('client_secret') !== files.CLIENT_SECRET_FILE)
      return [401, { message: 'invalid' }];
    // Of no known shape, so that only redaction by value hides it.
    const token = secretValue('opaque', world.serial(), 30);
    tokens.set(token, now() + TOKEN_SECONDS * SECOND);
    return [200, { access_token: token, token_type: 'Bearer', expires_in: TOKEN_SECONDS }];
  }

  function createKey({ json: { capabilities, expirySeconds } }) {
    const key = tailnet.mintKey('tskey-auth-', {
      ...capabilities.devices.create,
      expires: now() + expirySeconds * SECOND,
    });
    return [200, { id: key.id, key: key.secret }];
  }

  function deleteKey(_, id) {
    const key = tailnet.keys.find((candidate) => candidate.id === id && !candidate.spent);
    if (key) key.spent = true;
    return key ? DONE : NOT_FOUND;
  }

  function putService({ json }, name) {
    const before = tailnet.services.get(name);
    if (before && String(json.addrs) !== String(before.addrs)) return [400, { message: 'addrs must be sent again' }];
    const after = { ...json, addrs: before?.addrs ?? tailnet.newAddresses() };
    tailnet.onServiceChange(before, after);
    tailnet.services.set(name, after);
    return DONE;
  }

  function deleteService(_, name) {
    if (!tailnet.services.has(name)) return NOT_FOUND;
    tailnet.onServiceChange(tailnet.services.get(name), undefined);
    tailnet.services.delete(name);
    return DONE;
  }

  return {
    env: {},
    files,
    refusal(call, { token }) {
      if (world.strikes('revoked token', 0.01)) tokens.delete(token);
      return call.includes('/oauth/') || tokens.get(token) > now() ? undefined : [401, { message: 'invalid token' }];
    },
    routes: [
      [/^POST \/oauth\/token$/, grantToken],
      [/^POST \/tailnet\/-\/keys$/, createKey],
      [/^DELETE \/tailnet\/-\/keys\/(\w+)$/, deleteKey],
      [/^GET \/device\/(\w+)$/, withDevice((device) => [200, describe(device)])],
      [/^DELETE \/device\/(\w+)$/, withDevice((device) => tailnet.delete(device))],
      [/^POST \/device\/(\w+)\/(?:tags|routes)$/, withDevice((device, fields) => tailnet.change(device, fields))],
      [
        /^GET \/tailnet\/-\/vip-services\/(.+)$/,
        (_, name) => (tailnet.services.has(name) ? [200, tailnet.services.get(name)] : NOT_FOUND),
      ],
      [/^PUT \/tailnet\/-\/vip-services\/(.+)$/, putService],
      [/^DELETE \/tailnet\/-\/vip-services\/(.+)$/, deleteService],
    ],
  };
}
