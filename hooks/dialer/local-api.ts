// The calls that the dialer and the router's agent make to tailscaled.
import { once } from 'node:events';
import { request, type ClientRequest, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { json } from 'node:stream/consumers';

const STATUS_TIMEOUT_MS = 10_000;
const WHOIS_TIMEOUT_MS = 3000;
/** How long each attempt to connect may take. */
const DIAL_TIMEOUTS_MS = [1000, 1000, 2000, 4000, 8000, 14_000];

interface Node {
  DNSName?: string;
  TailscaleIPs?: string[] | null;
  AllowedIPs?: string[] | null;
}

export interface Status {
  BackendState?: string;
  Self?: Node | null;
  Peer?: Record<string, Node> | null;
  ExtraRecords?: { Name: string; Value: string }[] | null;
}

/** What the control plane says of a peer. The rest of the reply, such as `Node.Hostinfo`, is the peer's own word. */
export interface WhoIs {
  Node: { Name: string; Tags?: string[] | null };
  UserProfile: { LoginName: string; DisplayName?: string; ProfilePicURL?: string };
  CapMap?: Record<string, unknown> | null;
}

export class LocalApi {
  constructor(private readonly socketPath: string) {}

  async status(): Promise<Status> {
    const call = this.#call('GET', 'status', {}, AbortSignal.timeout(STATUS_TIMEOUT_MS));
    const [response] = (await once(call, 'response')) as [IncomingMessage];
    return (await json(response)) as Status;
  }

  /**
   * Undefined for an address that is no peer's own, such as one behind a subnet router. With `service`, the
   * capabilities are those on that Tailscale Service instead of those on the device.
   */
  async whois(address: string, service?: string): Promise<WhoIs | undefined> {
    const query = new URLSearchParams({ addr: address, ...(service && { svc_name: service }) }).toString();
    const call = this.#call('GET', `whois?${query}`, {}, AbortSignal.timeout(WHOIS_TIMEOUT_MS));
    const [response] = (await once(call, 'response')) as [IncomingMessage];
    if (response.statusCode === 200) return (await json(response)) as WhoIs;
    response.resume();
    if (response.statusCode === 404) return undefined;
    throw new Error(`tailscaled answered ${response.statusCode ?? 0}`);
  }

  /**
   * An attempt that gets no answer is replaced, and the next has a new source port. tailscaled picks that port at
   * random, and a userspace target ignores a port for a minute after it has closed a connection from it (TIME_WAIT).
   */
  async dial(address: string, port: number): Promise<Socket> {
    for (const timeoutMs of DIAL_TIMEOUTS_MS) {
      const socket = await this.#dialOnce(address, port, timeoutMs);
      if (socket) return socket;
    }
    throw new Error('it did not answer');
  }

  /** For an address off the tailnet, tailscaled answers 200 to mean "dial it yourself". We treat that as an error. */
  #dialOnce(address: string, port: number, timeoutMs: number): Promise<Socket | undefined> {
    const headers = { connection: 'upgrade', upgrade: 'ts-dial', 'dial-host': address, 'dial-port': String(port) };
    const call = this.#call('POST', 'dial', headers);
    let timer: NodeJS.Timeout;
    return new Promise<Socket | undefined>((resolve, reject) => {
      timer = setTimeout(() => {
        resolve(undefined);
        call.destroy();
      }, timeoutMs);
      call.on('error', reject);
      call.on('response', ({ statusCode }) => {
        call.destroy(new Error(statusCode === 200 ? 'it is not on the tailnet' : 'it refused, or cannot be reached'));
      });
      call.on('upgrade', (_, socket, early) => {
        socket.unshift(early);
        resolve(socket);
      });
    }).finally(() => {
      clearTimeout(timer);
    });
  }

  #call(method: string, name: string, headers: Record<string, string>, signal?: AbortSignal): ClientRequest {
    const { socketPath } = this;
    const all = { host: 'local-tailscaled.sock', ...headers };
    return request({ socketPath, method, path: `/localapi/v0/${name}`, headers: all, agent: false, signal }).end();
  }
}
