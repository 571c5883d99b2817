import { asList, asRecord, asString, asStrings } from '../model/json.js';
import type { AccessTokens } from './access-tokens.js';
import { ApiError, hasPassed, hexOf, KEY_LIFETIME_SECONDS, type ControlPlane, type Device } from './control-plane.js';
import type { Call, Transport } from './transport.js';

export interface TailscaleOptions {
  baseUrl: string;
  transport: Transport;
  tokens: AccessTokens;
  now: () => number;
}

type Reply = Record<string, unknown> | undefined;

const devicePath = (id: string): string => `/device/${encodeURIComponent(id)}`;
const servicePath = (name: string): string => `/tailnet/-/vip-services/${encodeURIComponent(name).replace('%3A', ':')}`;

/** The Tailscale API, for one hook call. */
export function tailscaleApi({ baseUrl, transport, tokens, now }: TailscaleOptions, deadline: number): ControlPlane {
  async function call(operation: string, method: Call['method'], path: string, body?: object): Promise<Reply> {
    const mayBeMissing = method === 'DELETE' || (method === 'GET' && !path.endsWith('/devices'));
    const request = { operation, method, url: `${baseUrl}/api/v2${path}`, body, mayBeMissing, deadline };
    const token = await tokens.get(deadline);
    try {
      return await transport.send({ ...request, token: token.value });
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 401) throw error;
      tokens.discard(token);
      return transport.send({ ...request, token: (await tokens.get(deadline)).value });
    }
  }

  function toDevice(json: unknown): Device {
    const device = asRecord(json);
    return {
      id: asString(device.nodeId) ?? '',
      name: asString(device.name) ?? '',
      addresses: asStrings(device.addresses),
      tags: asStrings(device.tags),
      machineKey: hexOf(asString(device.machineKey)),
      nodeKey: hexOf(asString(device.nodeKey)),
      expired: device.keyExpiryDisabled !== true && hasPassed(asString(device.expires), now()),
    };
  }

  return {
    async mintKey({ tags, ephemeral, purpose }) {
      const reply = await call('create an auth key', 'POST', '/tailnet/-/keys', {
        capabilities: { devices: { create: { reusable: false, ephemeral, preauthorized: true, tags } } },
        expirySeconds: KEY_LIFETIME_SECONDS,
        description: `tailnet-lb ${purpose}`.replace(/[^A-Za-z0-9 -]/g, '-').slice(0, 50),
      });
      return { id: asString(reply?.id) ?? '', secret: asString(reply?.key) ?? '' };
    },
    async revokeKey({ id }) {
      await call('revoke an auth key', 'DELETE', `/tailnet/-/keys/${encodeURIComponent(id)}`);
    },
    async getDevice(id) {
      const reply = await call('read a device', 'GET', devicePath(id));
      return reply && { ...toDevice(reply), id: asString(reply.nodeId) ?? id };
    },
    async listDevices() {
      return asList((await call('list devices', 'GET', '/tailnet/-/devices'))?.devices).map(toDevice);
    },
    async deleteDevice(id) {
      await call('delete a device', 'DELETE', devicePath(id));
    },
    async setTags(id, tags) {
      await call('set tags', 'POST', `${devicePath(id)}/tags`, { tags });
    },
    async approveRoutes(id, routes) {
      await call('approve routes', 'POST', `${devicePath(id)}/routes`, { routes });
    },
    async scopes() {
      return (await tokens.get(deadline)).scopes;
    },
    services: {
      async get(name) {
        const reply = await call('read a Tailscale Service', 'GET', servicePath(name));
        return reply && { ...reply, name, addrs: asStrings(reply.addrs) };
      },
      async put(service) {
        await call('write a Tailscale Service', 'PUT', servicePath(service.name), service);
      },
      async delete(name) {
        await call('delete a Tailscale Service', 'DELETE', servicePath(name));
      },
    },
  };
}
