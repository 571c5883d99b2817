import { ingressSource } from './ingress/ingress.js';
import { serviceSource } from './service/service.js';
import type { Source } from './source.js';

export const SOURCES: readonly Source[] = [serviceSource, ingressSource];

export function sourceFor(kind: string | undefined): Source | undefined {
  return SOURCES.find((source) => source.kind === kind);
}
