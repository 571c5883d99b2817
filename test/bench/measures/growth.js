// How costs grow with the number of Services.
import { auditMark, writesSince } from '../../cluster/support/audit.js';
import { eventually } from '../../cluster/support/eventually.js';
import { costTable } from '../support/costs.js';
import { figure, median, now, samples, spread, sum } from '../support/figures.js';
import { changeSyncWebhook, hookCalls, ours } from '../support/ours.js';
import { burst, checkAddresses, settle, withTrial } from '../support/trial.js';

export const SAMPLES = 9;

/** From sending a Service to its address, less the time between its StatefulSet appearing and being ready. */
export async function controllerSeconds({ services, pods }) {
  const { hostnames, began } = await services.expose(1);
  const { at } = services.addressed.get(hostnames[0]);
  const pod = await eventually('the pod is ready', () => pods.get(hostnames[0]));
  return pod.began - began + Math.max(0, at - pod.ended);
}

async function fill(trial, count) {
  const filling = await burst(trial, count);
  const oneMore = await samples(SAMPLES, () => controllerSeconds(trial));
  await settle(trial);
  return { ...filling, oneMore };
}

const callsReach = (wanted) =>
  eventually(
    `the hooks have been called ${JSON.stringify(wanted)} times`,
    async () => {
      const calls = await hookCalls();
      return Object.entries(wanted).every(([hook, count]) => calls[hook] >= count);
    },
    240,
  );

/** Counts from before the other Services are made, since their arrival must cost nothing either. */
async function resync(trial, others) {
  const { tailnet, services } = trial;
  const exposed = services.addressed.size;
  const mark = auditMark();
  await tailnet.resetCalls();
  const decorated = (await hookCalls())['decorate Service'];
  await services.create(others, { spec: { selector: undefined } });
  await callsReach({ 'decorate Service': decorated + others });

  const [began, before] = [now(), await hookCalls()];
  await changeSyncWebhook('CompositeController', 'tailnet-lb-exposures', { timeout: '21s' });
  await changeSyncWebhook('DecoratorController', 'tailnet-lb-services', { timeout: '21s' });
  await callsReach({
    'sync Exposure': before['sync Exposure'] + exposed,
    'decorate Service': before['decorate Service'] + exposed + others,
  });
  const seconds = now() - began;
  await settle(trial);
  await checkAddresses(trial);
  // Metacontroller announces a restart with Events on the controller, in the default namespace.
  const writes = (await writesSince(mark, { user: ours.users })).filter(
    ({ resource, namespace }) => resource !== 'events' || namespace !== 'default',
  );
  const [calls, listings] = [sum(Object.values(await tailnet.callCounts())), (await tailnet.listings()).length];
  return {
    measure: `${figure(exposed)} settled Services and ${figure(others)} others, over a resync`,
    result: `${writes.length} writes, ${listings} device listings, ${calls} other Tailscale API calls, in ${figure(seconds)} s`,
    target: '0 writes, and no call but the periodic listing',
    met: writes.length + calls === 0,
  };
}

export default async function growth({ sized, namespaces }) {
  const few = await withTrial(ours, { namespaces }, (trial) => fill(trial, sized(100)));
  const [many, resyncRow] = await withTrial(ours, { namespaces }, async (trial) => [
    await fill(trial, sized(1000)),
    await resync(trial, sized(5000)),
  ]);
  const medians = [many, few].map(({ oneMore }) => median(oneMore));
  const apart = Math.max(...medians) / Math.min(...medians);
  const [fewMs, manyMs] = [few, many].map(({ seconds, count }) => (1000 * seconds) / count);
  const rows = [
    {
      measure: `One new Service among ${figure(many.count)}, and among ${few.count}`,
      result: `${spread(many.oneMore, 's')} and ${spread(few.oneMore, 's')}: ${figure(apart)} times apart`,
      target: 'under 1 s of controller time; at most 1.5 times apart',
      met: Math.max(...medians) < 1 && apart <= 1.5,
    },
    resyncRow,
    {
      measure: `Time per Service, from ${few.count} to ${figure(many.count)}`,
      result: `${figure(fewMs)} ms to ${figure(manyMs)} ms: ${figure(manyMs / fewMs)} times`,
      target: 'grows at most 1.5 times',
      met: manyMs / fewMs <= 1.5,
    },
  ];
  return { rows, tables: [costTable('Growth', [few, many])] };
}
