// Finds what others have changed in a pod template, among the fields that we set.
import { asRecord, isRecord } from '../model/json.js';
import { fieldPath } from '../model/schemas.js';

interface Rewritten<Value> {
  /** What we sent, with the values that the cluster has. */
  value: Value;
  /** The paths at which the two differ. */
  fields: string[];
}

export function findRewrites<Value>(sent: Value, observed: unknown): Rewritten<Value> {
  const fields: string[] = [];

  const steps: ({ item: string } | string)[] = [];
  const path = (): string =>
    steps.reduce<string>(
      (soFar, step) => (typeof step === 'string' ? fieldPath(soFar, step) : `${soFar}[${step.item}]`),
      '',
    );

  function compareAt(step: (typeof steps)[number], ours: unknown, theirs: unknown): unknown {
    if (ours === undefined || ours === theirs) return ours;
    steps.push(step);
    const value = compare(ours, theirs);
    steps.pop();
    return value;
  }

  /** Runs at every sync and nearly always finds nothing, so it builds copies and paths only for a difference. */
  function compare(ours: unknown, theirs: unknown): unknown {
    if (isRecord(ours) && isRecord(theirs)) {
      let record = ours;
      for (const key in ours) {
        const value = ours[key];
        const field = compareAt(key, value, theirs[key]);
        if (field !== value) record = { ...record, [key]: field };
      }
      return record;
    }
    // Metacontroller merges these by name, so an item that others added, such as a sidecar, is no difference.
    if (isNamedList(ours) && isNamedList(theirs)) {
      const before = fields.length;
      const items = ours.map((item) =>
        compareAt(
          { item: item.name },
          item,
          theirs.find(({ name }) => name === item.name),
        ),
      );
      return fields.length === before ? ours : items.filter((item) => item !== undefined);
    }
    if (isSameJson(ours, theirs)) return ours;
    fields.push(path());
    return theirs;
  }

  return { value: (sent === undefined ? sent : compare(sent, observed)) as Value, fields };
}

function isSameJson(ours: unknown, theirs: unknown): boolean {
  if (Array.isArray(ours) && Array.isArray(theirs))
    return ours.length === theirs.length && ours.every((item, index) => isSameJson(item, theirs[index]));
  if (!isRecord(ours) || !isRecord(theirs)) return ours === theirs;
  return [...Object.keys(ours), ...Object.keys(theirs)].every((key) => isSameJson(ours[key], theirs[key]));
}

function isNamedList(value: unknown): value is { name: string }[] {
  return Array.isArray(value) && value.every((item) => typeof asRecord(item).name === 'string');
}
