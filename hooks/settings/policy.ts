// What an admin lets each namespace do.
import type { Options, Settings } from '../model/generated.js';
import { Annotation } from '../model/keys.js';

/** The settings schema admits only letters, digits, dashes, colons and `*` in a pattern. */
function matches(pattern: string, text: string): boolean {
  return pattern === '*' || new RegExp(`^${pattern.replace(/\*+/g, '.*')}$`, 'i').test(text);
}

function mayUseTag(settings: Settings, namespace: string, tag: string): boolean {
  if (settings.PROXY_TAGS.includes(tag)) return true;
  return settings.ALLOWED_TAGS.some((rule) => {
    const [namespaces = '', tags = ''] = rule.split('=');
    return matches(namespaces, namespace) && matches(tags, tag);
  });
}

export function findViolation(settings: Settings, namespace: string, options: Options): string | undefined {
  const outside = (patterns: string[]): boolean => !patterns.some((pattern) => matches(pattern, namespace));
  if (outside(settings.ALLOWED_NAMESPACES)) {
    return `Namespace ${namespace} may not expose anything. An admin can add it to ALLOWED_NAMESPACES.`;
  }
  const tag = options.tags?.find((wanted) => !mayUseTag(settings, namespace, wanted));
  if (tag) {
    return `Namespace ${namespace} may not use ${tag}. Remove it from ${Annotation.tags}, or have an admin add ${namespace}=${tag} to ALLOWED_TAGS.`;
  }
  if (options.mode === 'kernel' && outside(settings.KERNEL_MODE_NAMESPACES)) {
    return `Namespace ${namespace} may not use kernel mode. Set ${Annotation.mode} to userspace, or have an admin add it to KERNEL_MODE_NAMESPACES.`;
  }
  if (options.funnel && outside(settings.FUNNEL_NAMESPACES)) {
    return `Namespace ${namespace} may not use Funnel. Remove ${Annotation.funnel}, or have an admin add it to FUNNEL_NAMESPACES.`;
  }
  return undefined;
}
