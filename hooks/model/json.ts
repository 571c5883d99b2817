// Reading JSON that someone else wrote, without trusting its shape.

/** Far deeper than any real object, and far too shallow to overflow the stack when the value is serialised again. */
export const MAX_DEPTH = 200;

export function parseJson(text: string | undefined): unknown {
  if (!text) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isTooDeep(value) ? undefined : value;
  } catch {
    return undefined;
  }
}

function isTooDeep(value: unknown, levelsLeft = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levelsLeft === 0) return true;
  if (Array.isArray(value)) return value.some((item) => isTooDeep(item, levelsLeft - 1));
  for (const key in value) if (isTooDeep(value[key as keyof object], levelsLeft - 1)) return true;
  return false;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asRecord(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

export function asString(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asStrings(value: unknown): string[] {
  return asList(value).filter((item) => typeof item === 'string');
}

/** JSON with the keys of every object in order, so that equal values give equal text. */
export function sortedJson(value: unknown): string {
  return JSON.stringify(withSortedKeys(value));
}

/** Every sync sorts a pod template, and this copy takes a third of the time that a replacer function does. */
function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isRecord(value)) return value;
  const sorted: Record<string, unknown> = {};
  for (const key of Object.keys(value).sort()) {
    const field = withSortedKeys(value[key]);
    if (key === '__proto__') Object.defineProperty(sorted, key, { value: field, enumerable: true });
    else if (field !== undefined) sorted[key] = field;
  }
  return sorted;
}
