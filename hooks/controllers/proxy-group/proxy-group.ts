import type { Credentials } from '../../control-plane/control-plane.js';
import type { Context } from '../../fleet/context.js';
import { invalid, pending, type Verdict } from '../../model/conditions.js';
import type { CompositeReply, ProxyGroup } from '../../model/generated.js';
import { Annotation, Label, OWN_API } from '../../model/keys.js';
import { shorten } from '../../model/names.js';
import { unlessEmpty } from '../../model/objects.js';
import { quote } from '../../model/text.js';
import type { Call, Controller } from '../controller.js';
import { closePool, observePool, openPool, poolRules } from '../pool/pool.js';
import { assignDuties } from './arrange.js';
import { certificateSecret, certificateSecrets, renewalMark } from './certificates.js';
import { claimNames } from './claims.js';
import { hostClaims } from './hosting.js';

const KIND = 'ProxyGroup';

const ENV = {
  // Otherwise containerboot overwrites the list of advertised Services.
  TS_EXPERIMENTAL_SERVICE_AUTO_ADVERTISEMENT: 'false',
  TS_EXPERIMENTAL_CERT_SHARE: 'true',
  // The ACME account of a replaced first replica cannot renew its predecessor's certificate by reference.
  TS_DEBUG_ACME_FORCE_RENEWAL: 'true',
};

export const proxyGroupController: Controller<ProxyGroup> = {
  kind: KIND,
  schema: 'proxy-group.json',
  related: (parent, settings) => [
    ...poolRules(KIND, parent, settings.PROXY_DEFAULT_CLASS),
    // Other groups' claims, to tell a member that its name is taken.
    {
      apiVersion: OWN_API,
      resource: 'pooladdresses',
      labelSelector: { matchLabels: { [Label.parentType]: KIND.toLowerCase() } },
    },
  ],
  sync,
};

async function sync(context: Context, call: Call<ProxyGroup>): Promise<CompositeReply> {
  const { parent: group } = call;
  const { replicas = 2, hostnamePrefix = group.metadata.name } = group.spec;
  const proxy = observePool(context, KIND, call);
  const obstacle = findUnsupported(group) ?? findMissingApi(context.credentials);
  const halted = obstacle !== undefined && !proxy.statefulSet;
  const opened = await openPool(context, KIND, call, { replicas, obstacle, halted });
  const pool = { ...opened, closed: opened.closed ?? (context.credentials.api?.services ? undefined : obstacle) };

  const claims = claimNames(pool);
  const hosting = await hostClaims(context, pool, group, claims);
  const secrets = certificateSecrets(proxy);
  const { places, config, certificates } = assignDuties(pool, hosting.claims, secrets);
  const marked = new Set(hosting.marked.map(({ name }) => name));
  const leaving = claims.abandoned
    .filter(({ spec }) => marked.has(spec.service?.name ?? ''))
    .map(({ metadata, spec: { member, service } }) => ({
      name: metadata.name,
      spec: { member, service, leaving: true },
    }));

  return closePool(context, pool, {
    places: [...places, ...leaving, ...claims.refusals],
    workload: {
      env: ENV,
      configure: (ordinal) => ({ ...config, hostname: shorten(`${hostnamePrefix.replace(/-+$/, '')}-${ordinal}`, 63) }),
      sharedSecrets: certificates,
      podAnnotations: { [Annotation.certificatesAsOf]: renewalMark(proxy, secrets.values(), context.now) },
    },
    children: certificates.map((hostname) => certificateSecret(proxy.identity, hostname)),
    status: { services: unlessEmpty(hosting.marked) },
    unfinished:
      hosting.retryAfter === undefined ? undefined : { retryAfter: hosting.retryAfter, trouble: hosting.trouble },
  });
}

function findUnsupported({ spec }: ProxyGroup): Verdict | undefined {
  if (spec.type !== 'ingress')
    return invalid(`Type ${quote(spec.type)} is not supported. Only a ProxyGroup of type ingress is.`);
  return spec.tailnet
    ? invalid('spec.tailnet is not supported: one install serves one tailnet. Remove it.')
    : undefined;
}

function findMissingApi(credentials: Credentials): Verdict | undefined {
  if (credentials.api?.services) return undefined;
  if (credentials.kind === 'none')
    return pending(
      `${credentials.advice} A ProxyGroup needs Tailscale API credentials; with the others, use a ClusterConfig.`,
    );
  const using = credentials.kind === 'static' ? 'with a static auth key' : 'on Headscale';
  return invalid(`Tailscale Services are not available ${using}. Use a ClusterConfig instead, which needs none.`);
}
