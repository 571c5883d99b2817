// The least privilege that each mode was seen to need, and how a ProxyClass changes it.
import type { ClassContainer, ClassPod, Options } from '../model/generated.js';

type ContainerSecurity = NonNullable<ClassContainer['securityContext']>;
type PodSecurity = NonNullable<ClassPod['securityContext']>;

export const NOBODY = 65534;
/** For the interface and its rules, for legacy iptables, and to create /dev/net/tun. */
const KERNEL_CAPABILITIES = ['NET_ADMIN', 'NET_RAW', 'MKNOD'];

export function podSecurity(mode: Options['mode'], fromClass: PodSecurity = {}): PodSecurity {
  const user = { runAsNonRoot: fromClass.runAsUser !== 0, runAsUser: NOBODY, runAsGroup: NOBODY };
  return { ...(mode === 'userspace' && user), seccompProfile: { type: 'RuntimeDefault' }, ...fromClass };
}

export function lockedDown(add?: string[]): ContainerSecurity {
  return { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { add, drop: ['ALL'] } };
}

export function proxySecurity(mode: Options['mode'], fromClass: ContainerSecurity = {}): ContainerSecurity {
  const ours = lockedDown(mode === 'kernel' ? KERNEL_CAPABILITIES : undefined);
  // The API server refuses either of these beside a ban on escalation.
  if (fromClass.privileged === true || fromClass.capabilities?.add?.some((name) => name.endsWith('SYS_ADMIN'))) {
    delete ours.allowPrivilegeEscalation;
  }
  if (fromClass.runAsUser === 0) ours.runAsNonRoot = false;
  // A class that adds one capability should not lose those that the mode needs.
  const add = [...new Set([...(ours.capabilities?.add ?? []), ...(fromClass.capabilities?.add ?? [])])];
  const capabilities = { add: add.length > 0 ? add : undefined, drop: fromClass.capabilities?.drop ?? ['ALL'] };
  return { ...ours, ...fromClass, capabilities };
}
