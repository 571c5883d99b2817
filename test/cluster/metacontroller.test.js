// The behaviour of Metacontroller that the design rests on. Passing on both holds the stand-in to the real one.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { exactly } from '../unit/support/exactly.js';
import { startWebhook } from './support/admission.js';
import { auditMark, writesSince } from './support/audit.js';
import { kube, ref } from './support/cluster.js';
import { diagnoseFailures } from './support/diagnostics.js';
import { consistently, eventually } from './support/eventually.js';
import { killMetacontroller, metacontrollerRuns, startMetacontroller, takePanics } from './support/metacontroller.js';
import { installToyKinds, runToyController, toy, toyRule } from './support/toy-controller.js';
import { createNamespace, gone } from './support/workloads.js';

diagnoseFailures(t);
await installToyKinds();
await startMetacontroller();
const namespace = await createNamespace('toys');
t.teardown(() => kube.delete(ref('Namespace', namespace)));

const parts = [{ ...toyRule('Part'), updateStrategy: { method: 'InPlace' } }];
const partRef = (name) => toy('Part', name, namespace);
const part = (name, spec, labels) => ({ ...toy('Part'), metadata: { name, namespace, labels }, spec });

const becomes = (reference, read, expected) =>
  eventually(`${reference.kind} ${reference.metadata.name} is as expected`, async () => {
    assert.deepEqual(read(await kube.get(reference)), expected);
    return true;
  });

const synced = (parent) => becomes(parent, (live) => live.status?.observedGeneration, 1);

t.test('a CompositeController', async (t) => {
  const requests = [];
  const sync = (request) => {
    requests.push(request);
    const { parent, children, related, finalizing } = request;
    const { selector, part: spec, reply } = parent.spec;
    return {
      children: finalizing ? [] : [part(parent.metadata.name, spec, selector.matchLabels)],
      status: { parts: Object.keys(children['Part.toys.test/v1']), notes: Object.keys(related['Note.toys.test/v1']) },
      finalized: finalizing && !parent.spec.hold && Object.keys(children['Part.toys.test/v1']).length === 0,
      ...reply,
    };
  };
  const customize = ({ parent }) => ({
    relatedResources: [{ ...toyRule('Note'), namespace, names: [parent.metadata.name] }],
  });
  await runToyController(t, {
    kind: 'CompositeController',
    name: 'toys',
    namespace,
    spec: { parentResource: toyRule('Toy'), childResources: parts },
    hooks: { sync, finalize: sync, customize },
  });

  async function settledToy(name, spec) {
    const selector = { matchLabels: { toy: name } };
    const parent = await kube.apply({ ...toy('Toy', name, namespace), spec: { selector, part: {}, ...spec } });
    const status = { parts: [`${namespace}/${name}`], notes: [], observedGeneration: parent.metadata.generation };
    await becomes(parent, (live) => live.status, status);
    return parent;
  }

  await t.test('merges with what others wrote, and guesses list keys', async (t) => {
    await settledToy('merge', { part: { dropped: 1, ports: [{ port: 80 }, { port: 53, protocol: 'TCP' }] } });
    t.same(Object.keys(requests[0]).sort(), ['children', 'controller', 'finalizing', 'parent', 'related']);
    await kube.patch(partRef('merge'), { spec: { foreign: true } });
    const udp = { port: 53, protocol: 'UDP' };
    await settledToy('merge', { part: { ports: [{ port: 53, protocol: 'TCP' }, udp, { port: 80 }] } });
    await becomes(partRef('merge'), ({ spec }) => spec, { foreign: true, ports: [{ port: 80 }, udp] });
  });

  await t.test('adopts by selector, and is woken by a related object', async (t) => {
    const orphan = await kube.create(part('adopt', {}, { toy: 'adopt' }));
    const parent = await settledToy('adopt');
    t.match((await kube.get(orphan)).metadata, {
      uid: orphan.metadata.uid,
      ownerReferences: exactly([{ name: 'adopt' }]),
    });
    await kube.create(toy('Note', 'adopt', namespace));
    await becomes(parent, ({ status }) => status.notes, [`${namespace}/adopt`]);
  });

  await t.test('resyncs on request, and writes nothing once settled, even after a crash', async (t) => {
    await settledToy('resync', { reply: { resyncAfterSeconds: 0.2 } });
    await killMetacontroller();
    const [mark, seen] = [auditMark(), requests.length];
    await startMetacontroller();
    await eventually('ten more syncs have come', () => requests.length > seen + 10);
    t.same(await writesSince(mark, { group: 'toys.test' }), []);
    t.match(await writesSince(0, { verb: 'create', resource: 'parts', name: 'resync' }), exactly([{ code: 201 }]));
  });

  await t.test('refuses a reply with an unknown field', async (t) => {
    const parent = await settledToy('strict');
    await kube.patch(parent, { spec: { reply: { attachments: [], children: [] } } });
    await eventually('a SyncError names the field', async () => {
      const events = await kube.list(ref('Event'), { namespace, fieldSelector: 'reason=SyncError' });
      return events.some(({ message }) => /strict validation.*attachments/.test(message));
    });
    t.ok(await kube.get(partRef('strict')));
  });

  await t.test('applies children while finalizing, but not under foreground deletion', async (t) => {
    const parent = await settledToy('finalize');
    t.same((await kube.get(parent)).metadata.finalizers, ['metacontroller.io/compositecontroller-toys']);
    await kube.delete(parent);
    await gone(parent);

    // Until the garbage collector watches Parts, it would end a foreground deletion at once.
    const { apiVersion, kind, metadata } = parent;
    const stray = part('stray', {});
    stray.metadata.ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
    await gone(await kube.create(stray), 120);

    const held = await settledToy('foreground', { hold: true });
    await kube.patch(partRef('foreground'), { metadata: { finalizers: ['toys.test/hold'] } });
    await kube.delete(held, { propagationPolicy: 'Foreground' });
    await kube.patch(held, { spec: { reply: { children: [part('late', {}, { toy: 'foreground' })], status: {} } } });
    await becomes(held, ({ status }) => Object.keys(status), ['observedGeneration']);
    await consistently('no child is made', async () => !(await kube.get(partRef('late'))), 1);
    await kube.patch(partRef('foreground'), { metadata: { finalizers: null } });
    await kube.patch(held, { spec: { hold: false, reply: null } });
    await gone(held);
  });

  for (const parent of await kube.list(toy('Toy'), { namespace })) {
    await kube.patch(parent, { spec: { reply: null } });
    await kube.delete(parent);
    await gone(parent);
  }
});

t.test('a cluster-scoped parent labels and owns namespaced children', async (t) => {
  await runToyController(t, {
    kind: 'CompositeController',
    name: 'shelves',
    namespace,
    spec: { parentResource: toyRule('Shelf'), childResources: parts, generateSelector: true },
    hooks: { sync: ({ children }) => ({ children: [part('shelved', {})], status: { seen: Object.keys(children) } }) },
  });
  const shelf = await kube.create(toy('Shelf', namespace));
  await becomes(partRef('shelved'), ({ metadata }) => metadata.labels, { 'controller-uid': shelf.metadata.uid });
  await becomes(shelf, ({ status }) => status, { seen: ['Part.toys.test/v1'], observedGeneration: 1 });
  t.notOk((await kube.get(shelf)).metadata.finalizers);
  await kube.delete(shelf);
});

t.test('a DecoratorController attaches, sets status, and keeps it on a null status', async (t) => {
  const sync = ({ object, attachments }) =>
    object.spec?.attach
      ? { attachments: [part('attached', {})], status: { parts: Object.keys(attachments['Part.toys.test/v1']) } }
      : { attachments: [], status: null };
  await runToyController(t, {
    kind: 'DecoratorController',
    name: 'notes',
    namespace,
    spec: { resources: [toyRule('Note')], attachments: parts },
    hooks: { sync },
  });
  const mark = auditMark();
  const note = await kube.create({ ...toy('Note', 'decorated', namespace), spec: { attach: true } });
  const status = { parts: [`${namespace}/attached`] };
  await becomes(note, (live) => live.status, status);
  t.match((await kube.get(partRef('attached'))).metadata, {
    annotations: { 'metacontroller.k8s.io/decorator-controller': 'notes' },
    ownerReferences: exactly([{ uid: note.metadata.uid, controller: true }]),
  });
  const [first, second] = await writesSince(mark, { resource: 'notes' });
  t.same([first.subresource, second.subresource], ['status', undefined], 'it also updates the object itself');

  await kube.patch(note, { spec: { attach: false } });
  await gone(partRef('attached'));
  t.same((await kube.get(note)).status, status);
});

for (const [write, provoke] of Object.entries({
  adds: (parent) => kube.create(parent),
  removes: (parent) => kube.delete(parent),
})) {
  t.test(`a restart of a controller that ${write} a finalizer just then is a panic`, async (t) => {
    const name = `panic-${write}`;
    const sync = ({ finalizing }) => ({ children: [], status: {}, finalized: finalizing });
    const parentResource = { ...toyRule('Toy'), labelSelector: { matchLabels: { panic: write } } };
    const spec = { parentResource, generateSelector: true };
    await runToyController(t, { kind: 'CompositeController', name, namespace, spec, hooks: { sync, finalize: sync } });
    const parent = { ...toy('Toy'), metadata: { name, namespace, labels: { panic: write } } };
    if (write === 'removes') await synced(await kube.create(parent));

    // A slow admission webhook keeps the write in flight. It is in force once a dry run reaches it.
    const seen = new Set();
    let isSlow = true;
    const rule = {
      apiGroups: ['toys.test'],
      apiVersions: ['v1'],
      resources: ['toys'],
      operations: ['CREATE', 'UPDATE'],
    };
    await startWebhook(t, { name, namespace, rule }, async ({ operation, object }) => {
      seen.add(`${operation} ${object.metadata.name}`);
      if (isSlow && operation === 'UPDATE') await sleep(8000, undefined, { ref: false });
      return [];
    });
    await eventually('the webhook is in force', async () => {
      await kube.request('POST', `/apis/toys.test/v1/namespaces/${namespace}/toys?dryRun=All`, {
        body: toy('Toy', 'probe', namespace),
      });
      return seen.has('CREATE probe');
    });
    await provoke(parent);
    await eventually('the finalizer is being written', () => seen.has(`UPDATE ${name}`));
    await kube.patch(ref('CompositeController', name), { spec: { resyncPeriodSeconds: 601 } });
    await eventually('Metacontroller has ended', async () => !(await metacontrollerRuns()));
    t.match(takePanics().join(), /nil pointer dereference/);

    // Let the repeated write end, or the teardown's deletion of the controller would cause a second panic.
    isSlow = false;
    await startMetacontroller();
    await (write === 'adds' ? synced(parent) : gone(parent));
  });
}
