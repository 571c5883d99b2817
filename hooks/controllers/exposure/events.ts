import type { Cluster, Subject } from '../../cluster/cluster.js';
import { ConditionType, findCondition, type Verdict } from '../../model/conditions.js';
import { ownerOf } from '../../model/exposure.js';
import type { Exposure } from '../../model/generated.js';
import { namespaceOf } from '../../model/objects.js';
import { subjectOf } from '../controller.js';

/** Events go on the user's own object, where `kubectl describe` shows them. */
export function eventSubject(exposure: Exposure): Subject {
  const owner = ownerOf(exposure);
  if (!owner) return subjectOf(exposure);
  return {
    apiVersion: owner.apiVersion ?? '',
    kind: owner.kind,
    name: owner.name,
    namespace: namespaceOf(exposure),
    uid: owner.uid,
  };
}

/** Announces only what the incoming status does not already say. */
export function announceChanges(cluster: Cluster, exposure: Exposure, verdict: Verdict, ordinaryWait: boolean): void {
  const subject = eventSubject(exposure);
  const said = (type: string, text: string): boolean =>
    findCondition(exposure.status?.conditions, type)?.message?.includes(text) ?? false;
  const record = (type: 'Normal' | 'Warning', reason: string, message: string): void => {
    cluster.recordEvent(subject, { type, reason, message }, exposure.metadata.uid);
  };

  if (!ordinaryWait && !said(ConditionType.proxy, verdict.message)) {
    if (verdict.reason === 'ProxyCreated') record('Normal', 'Exposed', verdict.message);
    else record('Warning', verdict.reason, verdict.message);
  }
  for (const warning of exposure.spec.warnings ?? []) {
    if (!said(ConditionType.asWritten, warning)) record('Warning', 'NotServedAsWritten', warning);
  }
}

export function announceRemoval(cluster: Cluster, exposure: Exposure): void {
  const notice = { type: 'Normal', reason: 'Removed', message: 'No longer exposed on the tailnet.' } as const;
  cluster.recordEvent(eventSubject(exposure), notice, exposure.metadata.uid);
}
