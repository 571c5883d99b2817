// Sums up and words what was measured.
export const figure = (value) =>
  value.toLocaleString('en-US', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** By how much each of the counters has grown. */
export const growth = (before, after) =>
  Object.fromEntries(Object.entries(after).map(([name, value]) => [name, value - before[name]]));

/** The median, with the range. */
export const spread = (values, unit) =>
  `${figure(median(values))} ${unit} (${figure(Math.min(...values))} to ${figure(Math.max(...values))})`;

/** A monotonic clock, in seconds. */
export const now = () => performance.now() / 1000;

export const say = (text) => console.error(`[${new Date().toTimeString().slice(0, 8)}] ${text}`);

/** Takes the samples one after another. */
export async function samples(count, take) {
  const taken = [];
  for (let index = 0; index < count; index++) taken.push(await take(index));
  return taken;
}
