// A real Prometheus scrapes two hook replicas and a router, with the shipped alerts, and answers every query of the dashboard.
import { readFile, writeFile } from 'node:fs/promises';
import t from 'tap';
import { parse } from 'yaml';
import {
  inClusterDirectory,
  inRepository,
  kube,
  kubectl,
  ref,
  startDaemon,
  stopDaemon,
} from '../cluster/support/cluster.js';
import { eventually } from '../cluster/support/eventually.js';
import { ingressFor, issue, ROUTER, serving } from '../cluster/support/ingresses.js';
import { polling } from '../cluster/support/polling.js';
import {
  exposureOf,
  hasCondition,
  hookPods,
  OPERATOR_NAMESPACE,
  proxyOf,
  setUp,
  useCredentials,
} from '../cluster/support/product.js';
import { APP, becomes, expose, offer } from '../cluster/support/scenarios.js';
import { createNamespace, gone, podReady, serviceFor, startApp } from '../cluster/support/workloads.js';

const ADDRESS = '127.0.0.1:19091';
const ROUTER_TARGETS = inClusterDirectory('routers.json');
const read = (name) => readFile(inRepository(`manifests/monitoring/${name}`), 'utf8');
const { groups } = parse(await read('alerts.yaml')).spec;
const { panels, templating } = JSON.parse(await read('dashboard.json'));

async function api(path, parameters) {
  const { status, data, error } = await (
    await fetch(`http://${ADDRESS}/api/v1/${path}?${new URLSearchParams(parameters)}`)
  ).json();
  if (status !== 'success') throw new Error(error);
  return data;
}

const samples = async (query) => (await api('query', { query })).result;
const values = async (query) => (await samples(query)).map(({ value }) => Number(value[1]));
const alerts = async () =>
  (await api('alerts')).alerts.map(({ labels, state }) => `${labels.alertname} ${state}`).sort();

/** Debian's build cannot discover pods, so it is given the hooks, labelled as the Prometheus operator would. */
async function startPrometheus() {
  const [rules, config] = ['rules.json', 'prometheus.json'].map(inClusterDirectory);
  const targets = (await hookPods()).map(({ status }) => `${status.podIP}:8080`);
  const job = { job_name: 'tailnet-lb', static_configs: [{ targets, labels: { namespace: OPERATOR_NAMESPACE } }] };
  const routers = { job_name: 'routers', file_sd_configs: [{ files: [ROUTER_TARGETS], refresh_interval: '3s' }] };
  const global = { scrape_interval: '3s', evaluation_interval: '3s' };
  await writeFile(rules, JSON.stringify({ groups }));
  await writeFile(config, JSON.stringify({ global, rule_files: [rules], scrape_configs: [job, routers] }));
  const flags = [`--config.file=${config}`, `--storage.tsdb.path=${inClusterDirectory('prometheus')}`];
  await startDaemon('prometheus', [process.env.PROMETHEUS, ...flags, `--web.listen-address=${ADDRESS}`]);
}

/** Has Prometheus scrape a new router with a certificate. Returns probes of a good route, and of one with no pod. */
async function startRouter() {
  await kube.apply({ ...ref('ProxyClass', 'counted'), spec: { metrics: { enable: true } } });
  await kube.apply(serviceFor(namespace, 'empty'));
  await issue(namespace, 'site', 'site.example.com');
  const fields = {
    spec: { tls: [{ hosts: ['site.example.com'], secretName: 'site' }] },
    labels: { 'tailscale.com/proxy-class': 'counted' },
    annotations: { [ROUTER]: 'true', 'tailscale.com/http-endpoint': 'enabled' },
  };
  const site = await kube.apply(ingressFor(namespace, 'site', { '/': [APP, 80], '/down': ['empty', 80] }, fields));
  const { ip } = await serving(site, [443, 80]);
  const { status } = await podReady(namespace, `${await proxyOf(site)}-0`);
  await writeFile(ROUTER_TARGETS, JSON.stringify([{ targets: [`${status.podIP}:9004`] }]));
  const probe = (path) => () => client.fetch(`http://${ip}${path}`, { timeoutMs: 2500 });
  return { working: probe('/'), failing: probe('/down') };
}

const { tailnet, client } = await setUp(t, { settings: { DEVICE_DELETE_DEADLINE_SECONDS: 0 } });
await startPrometheus();
t.teardown(() => stopDaemon('prometheus'));
const namespace = await createNamespace('watched');
await startApp(namespace, APP);
let web;

await t.test('every rule is evaluated, and a healthy install raises no alert', async (t) => {
  await becomes(t, 'both replicas are scraped', () => values('up'), [1, 1]);
  web = await expose(namespace, 'web');
  const ready = () => values('tailnet_lb_objects{kind="Exposure",state="ready"}');
  await becomes(t, 'each counts the Service', ready, [1, 1]);
  const health = async () => (await api('rules')).groups.flatMap(({ rules }) => rules.map(({ health }) => health));
  const allWell = groups.flatMap(({ rules }) => rules.map(() => 'ok'));
  await becomes(t, 'no rule fails', health, allWell);
  t.strictSame(await alerts(), []);
});

await t.test('every query of the dashboard has an answer', async (t) => {
  const [, metric, label] = /^label_values\((\w+), (\w+)\)$/.exec(
    templating.list.find(({ name }) => name === 'namespace').query,
  );
  t.strictSame(await api(`label/${label}/values`, { 'match[]': metric }), [OPERATOR_NAMESPACE]);

  await hasCondition(await offer(namespace, 'bad', { annotations: { 'tailscale.com/tags': 'bad' } }), 'ProxyInvalid');
  await kube.create({ ...ref('ClusterConfig', 'main'), spec: { domain: 'main.test', numProxies: 1 } });
  await polling(await startRouter(), async () => {
    for (const { title, targets } of panels) {
      for (const { expr } of targets) {
        const query = expr.replaceAll('$namespace', OPERATOR_NAMESPACE).replace(/\$__(range|rate_interval)/g, '5m');
        const series = await eventually(`${query} has a number`, async () =>
          (await values(query)).some(Number.isFinite) ? samples(query) : false,
        );
        t.ok(series.length, title);
      }
    }
  });
});

// The others wait ten minutes or more before they fire. test/long/monitoring.test.js takes each that far.
await t.test('real faults raise their alerts', async (t) => {
  await tailnet.injectFault({ status: 403, method: 'DELETE', path: /device/ });
  await kube.delete(web.service);
  await gone(exposureOf(web.service));
  const has = (alert) => becomes(t, alert, async () => (await alerts()).filter((it) => it === alert), [alert], 90);
  await has('TailnetLBDevicesAbandoned firing');
  // One refusal has no rate. New Services are refused their keys again and again.
  await tailnet.injectFault({ status: 403, method: 'POST', path: /keys/ });
  for (const name of ['one', 'two', 'three']) await offer(namespace, name);
  await has('TailnetLBControlPlaneRefuses pending');
  await tailnet.clearFaults();

  await useCredentials('none');
  await has('TailnetLBNoCredentials pending');

  const scale = (count) => kubectl(['scale', 'deployment/tailnet-lb', '-n', OPERATOR_NAMESPACE, `--replicas=${count}`]);
  t.teardown(() => scale(2));
  await scale(0);
  await has('TailnetLBDown pending');
});
