// Every measure, in the order of a run. Each is the default export of measures/NAME.js.
// `images`: needs a whole cluster of its own, with real pods. `peer`: runs the official operator too.
// `released`: runs version 0.1 too.
export const MEASURES = {
  'burst-delayed': {
    about: '500 new Services in each placement, beside the peer and 0.1, with 150 ms on each Tailscale API call',
    peer: true,
    released: true,
  },
  burst: { about: '500 new Services beside the peer, with no added delay', peer: true },
  growth: { about: '100 and 1,000 Services: time for each, time for one more, and the cost of a resync' },
  placement: { about: "500 and 1,000 Services with proxies in the operator's namespace" },
  hooks: { about: 'settled /sync calls per second, memory and time to listen', released: true },
  crash: { about: 'kills the hooks, Metacontroller and the API server with 200 Services in flight' },
  neighbours: { about: 'a Service edit beside 300 Ingresses of another class, and 75 MB of unrelated Secrets' },
  pool: { about: "filling a ClusterConfig, Metacontroller's CPU for a member, and one more at 990", images: true },
  groups: { about: '200 members of an ingress and of an egress ProxyGroup, beside the peer', images: true, peer: true },
  outage: { about: 'apply to first byte, and the outage of a restart, beside the peer', images: true, peer: true },
  idle: { about: 'memory at rest with 20 Services, beside the peer', images: true, peer: true },
  throughput: { about: 'throughput, latency and memory of each proxy, beside the peer', images: true, peer: true },
  guard: { about: 'latency and requests per second of a route with an AccessPolicy, beside one without', images: true },
  dns: { about: 'DNS queries per second over UDP, in userspace mode beside kernel mode', images: true },
  cost: { about: 'each request and hook call that a new Service costs (only when named)', onRequest: true },
  'cost-placed': { about: "the same with proxies in the operator's namespace (only when named)", onRequest: true },
};
