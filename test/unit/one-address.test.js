// How a Tailscale Service is asked for. The simulation `one-address` follows it through its life.
import t from 'tap';
import { gateway, HTTP, Site } from './support/gateways.js';
import { DNS, passingThrough } from './support/layer4.js';
import { siteWith, statusOf } from './support/shop-site.js';

const KEY = 'tailnet-lb.dev/tailscale-service';
const asking = (name, more, spec) =>
  gateway({
    annotations: { 'tailscale.com/hostname': 'edge', 'tailnet-lb.dev/replicas': '2', [KEY]: name, ...more },
    spec,
  });
const specOf = (site) => site.all('Exposure')[0].spec;

t.test('the name is read as people type it, and a mistake says its fix', async (t) => {
  const site = await siteWith([]);
  for (const written of ['apps', ' svc:Apps\n'])
    t.equal(specOf(await site.apply(asking(written))).options.tailscaleService, 'apps');
  for (const [written, said] of [
    ['apps.example.com', /letters, digits and dashes/],
    ['edge', /devices are named edge/],
    ['edge-1', /devices are named edge/],
  ]) {
    t.match(specOf(await site.apply(asking(written))), { problem: said, options: { tailscaleService: 'apps' } });
  }
  t.match(
    specOf(await site.apply(asking('apps', { 'tailnet-lb.dev/replicas': '1' }))).warnings.join(),
    /With one replica/,
  );
  t.match(specOf(await site.apply(asking('apps', {}, { listeners: [HTTP, DNS] }))).warnings.join(), /carries no UDP/);
  const plain = passingThrough({ 'a.example': 'web' }, { 'tailnet-lb.dev/nginx-annotations': 'false', [KEY]: 'apps' });
  t.match(specOf(await new Site().apply(plain)).problem, /needs a router/);
});

t.test('without the API the replicas serve at their own addresses, and the condition says why', async (t) => {
  const site = await siteWith([asking('apps')]);
  const { addresses, conditions } = statusOf(site);
  t.equal(addresses.length, 4);
  t.match(conditions[1], {
    type: 'Programmed',
    status: 'False',
    message: /Tailscale Services? (are not available|needs)/,
  });
  t.notOk(site.serveConfig().Services);
});

t.test('the sidecars outlast the 20 s in which tailscaled hands the Service over', async (t) => {
  const { containers } = (await siteWith([asking('apps')])).all('StatefulSet')[0].spec.template.spec;
  t.same(
    containers.map(({ lifecycle }) => lifecycle?.preStop.sleep?.seconds),
    [undefined, 21, 21],
  );
});
