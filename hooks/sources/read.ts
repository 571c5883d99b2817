// Turns a user's object into its Exposure.
import type { Exposure, ExposureSpec, KubeObject, Options, Settings } from '../model/generated.js';
import { Annotation, Label, OWN_API } from '../model/keys.js';
import { exposureName, isDnsName } from '../model/names.js';
import { namespaceOf, unlessEmpty, type Child, type ObjectSet } from '../model/objects.js';
import { quote } from '../model/text.js';
import { identityOf, selectorOf } from '../proxy/identity.js';
import { findViolation } from '../settings/policy.js';
import { Annotations } from './annotations.js';
import type { Reading, Source } from './source.js';

const MAX_REPLICAS = 16;
const MAX_WARNINGS = 20;

export interface ReadRequest {
  source: Source;
  object: KubeObject;
  claim: string | undefined;
  related: ObjectSet;
  settings: Settings;
  earlier: ExposureSpec | undefined;
}

export function readExposure(request: ReadRequest): Child & Exposure {
  const { source, object, claim } = request;
  const { name, uid } = object.metadata;
  const namespace = namespaceOf(object);
  const identity = identityOf({ kind: source.kind, name, namespace }, namespace);
  const spec = { selector: selectorOf(identity), source: { kind: source.kind, name, claim }, ...readRequest(request) };
  const { pool } = spec.options;
  return {
    apiVersion: OWN_API,
    kind: 'Exposure',
    metadata: {
      name: exposureName(source.kind, name),
      namespace,
      // Left out of backups: after a restore a new Exposure adopts the restored Secrets.
      labels: { ...identity.labels, [Label.skipBackup]: 'true', ...(pool && { [Label[pool.kind]]: pool.name }) },
      // Metacontroller's own reference would make a foreground deletion of the source wait for the control plane.
      ownerReferences: [
        { apiVersion: source.apiVersion, kind: source.kind, name, uid, controller: true, blockOwnerDeletion: false },
      ],
    },
    spec,
  };
}

/** A bad edit keeps the last good options, but the target is always today's. */
function readRequest({
  source,
  object,
  related,
  settings,
  earlier,
}: ReadRequest): Omit<ExposureSpec, 'selector' | 'source'> {
  const annotations = new Annotations(object);
  const previous = earlier?.provisional ? undefined : earlier?.options;
  const wanted = readOptions(source, object, { settings, annotations, previous });
  const wantedTarget = source.target(object, wanted, related, settings);
  const problem =
    annotations.faults.join(' ') || (findViolation(settings, namespaceOf(object), wanted) ?? wantedTarget.problem);

  const options = problem && previous ? previous : wanted;
  const {
    forward,
    routes,
    warnings = [],
  } = options === wanted ? wantedTarget : source.target(object, options, related, settings);
  const provisional = problem && !previous ? true : undefined;
  // The StatefulSet may remember good options of either mode, so misread ones must not decide the target.
  const forwardIn = (mode: Options['mode']): ExposureSpec['forward'] =>
    source.target(object, { ...wanted, mode, pool: undefined, proxyProtocol: undefined }, related, settings).forward;
  const misread = provisional && annotations.faults.length > 0;
  return {
    options,
    forward: misread ? (forwardIn('userspace') ?? forwardIn('kernel')) : forward,
    routes,
    problem,
    provisional,
    warnings: unlessEmpty(bounded([...warnings, ...annotations.warnings])),
  };
}

function readOptions(source: Source, object: KubeObject, reading: Reading): Options {
  const { annotations, settings } = reading;
  const own = source.options(object, reading);
  const group = annotations.dnsLabel(Annotation.proxyGroup);
  if (group && own.pool && !own.pool.byDefault) {
    annotations.faults.push(
      `Annotations ${Annotation.pool} and ${Annotation.proxyGroup} exclude each other. Remove one.`,
    );
  }
  const options: Options = {
    tags: annotations.tags(Annotation.tags),
    replicas: annotations.integer(Annotation.replicas, 1, MAX_REPLICAS) ?? 1,
    ephemeral: (annotations.flag(Annotation.ephemeral) ?? settings.PROXY_EPHEMERAL) || undefined,
    proxyClass:
      classLabel(object, annotations) ?? annotations.objectName(Annotation.proxyClass) ?? settings.PROXY_DEFAULT_CLASS,
    ...own,
    ...(group && { pool: { kind: 'ProxyGroup', name: group } }),
  };
  if (!options.pool) return options;
  const unused = [Annotation.replicas, Annotation.mode, Annotation.ephemeral, Annotation.proxyClass];
  annotations.ignore(
    group ? unused : [...unused, Annotation.tags, Annotation.hostname],
    `on a member of a ${options.pool.kind}`,
  );
  // A member has no pod of its own, so the default mode, and any policy on it, does not concern it.
  return annotations.text(Annotation.mode) ? options : { ...options, mode: 'userspace' };
}

function classLabel({ metadata }: KubeObject, annotations: Annotations): string | undefined {
  const name = metadata.labels?.[Label.proxyClass]?.toLowerCase();
  if (!name || isDnsName(name)) return name || undefined;
  annotations.faults.push(`Label ${Label.proxyClass} is ${quote(name)}, but it must be the name of a ProxyClass.`);
  return undefined;
}

function bounded(warnings: string[]): string[] {
  const extra = warnings.length - MAX_WARNINGS;
  return extra > 0 ? [...warnings.slice(0, MAX_WARNINGS), `There are ${extra} more warnings.`] : warnings;
}
