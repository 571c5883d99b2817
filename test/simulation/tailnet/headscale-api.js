// The calls of Headscale's API that the product makes, as 0.26 and 0.29 answer them.
import { SECOND } from '../clock.js';
import { secretValue } from '../secrets.js';

const USER = { id: '1', name: 'k8s' };
const DONE = [200, {}];

export function headscaleApi(world, tailnet, isOld) {
  const apiKey = secretValue(isOld ? 'a.' : 'hskey-api-', 'api', 32);
  const missing = isOld
    ? [500, { code: 2, message: 'record not found' }]
    : [404, { code: 5, message: 'node not found' }];
  const never = isOld ? '0001-01-01T00:00:00Z' : null;

  const withNode = (handle) => (request, id) =>
    tailnet.devices.has(id) ? (handle(tailnet.devices.get(id), request.json) ?? DONE) : missing;

  const describe = ({ id, name, addresses, tags, machineKey, nodeKey, expired }) => ({
    id,
    givenName: name,
    ipAddresses: addresses,
    machineKey: `mkey:${machineKey}`,
    nodeKey: `nodekey:${nodeKey}`,
    expiry: expired ? new Date(world.clock.now() - 10 * SECOND).toISOString() : never,
    ...(isOld ? { forcedTags: tags, validTags: [] } : { tags }),
  });

  function createKey({ json: { user, reusable, aclTags, expiration } }) {
    if (isOld && user !== USER.id) return [500, { code: 2, message: 'user not found' }];
    const key = tailnet.mintKey(isOld ? '' : 'hskey-auth-', {
      reusable,
      tags: aclTags,
      expires: Date.parse(expiration),
    });
    return [200, { preAuthKey: { id: key.id, key: key.secret } }];
  }

  function expireKey({ json }) {
    const key = tailnet.keys.find(({ id, secret }) => (isOld ? secret === json.key : id === json.id));
    if (key) key.spent = true;
    return key || !isOld ? DONE : [500, { code: 2, message: 'AuthKey not found' }];
  }

  return {
    env: { OPERATOR_LOGIN_SERVER: 'https://headscale.test', HEADSCALE_USER: isOld ? USER.name : undefined },
    files: { HEADSCALE_API_KEY_FILE: apiKey },
    refusal: (_, { token }) => (token === apiKey ? undefined : [401, 'Unauthorized']),
    routes: [
      [/^GET \/user$/, () => [200, { users: [USER] }]],
      [/^POST \/preauthkey$/, createKey],
      [/^POST \/preauthkey\/expire$/, expireKey],
      [/^GET \/node$/, () => [200, { nodes: [...tailnet.devices.values()].map(describe) }]],
      [/^GET \/node\/(\d+)$/, withNode((node) => [200, { node: describe(node) }])],
      [/^DELETE \/node\/(\d+)$/, withNode((node) => tailnet.delete(node))],
      [/^POST \/node\/(\d+)\/(?:tags|approve_routes)$/, withNode((node, fields) => tailnet.change(node, fields))],
    ],
  };
}
