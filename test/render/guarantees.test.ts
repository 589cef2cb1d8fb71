import { diffArrays } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { services, styles, write } from '../support/arbitrary-yaml.js';
import { documentsOf, renderText, STOPPED, stateFile, stream, VISIBILITY } from '../support/manifests.js';
import { searching } from '../support/property.js';

const plainWishes = fc.record(
  {
    state: fc.constantFrom('stopped', 'stopped', 'running'),
    visibility: fc.constantFrom('public', 'cluster-local'),
    scale: fc.record({ min: fc.nat(2), max: fc.constant(5), initial: fc.nat(2) }, { requiredKeys: [] }),
    revisions: fc.constant({ keep: 2 }),
    domainMappings: fc.constant('keep'),
    wake: fc.constantFrom('never', 'anyone', 'in-cluster'),
  },
  { requiredKeys: [] },
);

const wishes = fc
  .tuple(plainWishes, fc.nat(2))
  .map(([wish, warm]) => (wish.wake === 'anyone' ? { ...wish, warm } : wish));

/** With values of the user's own where the seal puts its. */
const tunedServices = fc.tuple(services, fc.constantFrom(0, 0, 1, 2)).map(([data, tuning]) => {
  const tuned = structuredClone(data);
  const { metadata, spec } = tuned.spec.template;
  const burst = `autoscaling.knative.dev/${tuning === 1 ? 'targetBurstCapacity' : 'target-burst-capacity'}`;
  if (tuning > 0) spec.timeoutSeconds = tuning === 1 ? 600 : '${TIMEOUT}';
  if (tuning > 0 && metadata?.annotations)
    Object.assign(metadata.annotations, { 'autoscaling.knative.dev/target': '10', [burst]: '-1' });
  return tuned;
});

const sources = fc.tuple(tunedServices, styles).map(([data, style]) => ({ text: write(data, style), style }));
const dataOf = (text) => documentsOf(text)[0];
const commentsOf = (text) => text.match(/# c-\w+/g)?.sort() ?? [];

function rendered(text, wish) {
  const scale = dataOf(text).spec.template.metadata?.name ? undefined : wish.scale;
  const result = renderText(text, stateFile([{ name: 'app', ...wish, scale }]));
  expect(result.diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  return result.text;
}

/** Everything that no wish may change. */
function untouchable(text) {
  const { metadata, spec, ...rest } = JSON.parse(JSON.stringify(dataOf(text)));
  const foreign = (map) =>
    Object.entries(map ?? {})
      .filter(([key]) => !/knative|kpark|flyte/.test(key))
      .sort();
  const { labels, annotations } = spec.template.metadata ?? {};
  const tagged = spec.traffic?.filter(({ tag }) => tag).map(({ tag, percent }) => [tag, percent]);
  const maps = [metadata.labels, metadata.annotations, annotations].map(foreign);
  return [
    rest,
    metadata.name,
    Object.keys(metadata.annotations ?? {}).sort(),
    maps,
    labels,
    { ...spec.template.spec, timeoutSeconds: undefined },
    tagged,
  ];
}

test('a stop holds, whatever the Service and its style', () => {
  fc.assert(
    fc.property(sources, ({ text }) => {
      const before = dataOf(text);
      const { metadata, spec } = dataOf(rendered(text, { state: 'stopped' }));
      const read = (...keys) =>
        keys.flatMap((key) => spec.template.metadata.annotations[`autoscaling.knative.dev/${key}`] ?? []);
      const total = (traffic = []) => traffic.reduce((sum, { percent = 0 }) => sum + percent, 0);

      expect(metadata.labels).toMatchObject({ [STOPPED]: 'true', [VISIBILITY]: 'cluster-local' });
      expect(new Set(read('min-scale', 'minScale'))).toEqual(new Set(['0']));
      expect(new Set(read('initial-scale', 'initialScale'))).toEqual(new Set(['0']));
      expect(read('class')).not.toContain('hpa.autoscaling.knative.dev');
      expect(spec.template.metadata.name).not.toBe('app-v2');
      expect(
        spec.traffic?.filter((target) => target.revisionName || target.latestRevision === false) ?? [],
      ).toEqual([]);
      expect(total(spec.traffic)).toBe(total(before.spec.traffic));
    }),
    searching(400),
  );
});

test('a seal holds, whatever the Service has of its own', () => {
  fc.assert(
    fc.property(sources, ({ text }) => {
      const { metadata, spec } = dataOf(rendered(text, { state: 'stopped', wake: 'never' })).spec.template;
      const read = (key) => metadata.annotations[`autoscaling.knative.dev/${key}`];
      expect([read('class'), read('metric'), read('target'), spec.timeoutSeconds]).toEqual([
        'kpa.autoscaling.knative.dev',
        'rps',
        'Inf',
        1,
      ]);
      expect(read('target-burst-capacity') ?? read('targetBurstCapacity')).toBe('0');
    }),
    searching(150),
  );
});

test('an open stop takes the warm pods, and leaves each caller its way in', () => {
  fc.assert(
    fc.property(sources, plainWishes, ({ text }, wish) => {
      const [running, stopped] = ['running', 'stopped'].map((state) =>
        dataOf(rendered(text, { ...wish, state, wake: 'anyone' })),
      );
      const read = ({ spec }, ...keys) =>
        keys.flatMap((key) => spec.template.metadata?.annotations?.[`autoscaling.knative.dev/${key}`] ?? []);
      const waysIn = (service) => ({
        labels: [STOPPED, VISIBILITY].map((key) => service.metadata.labels?.[key]),
        traffic: service.spec.traffic?.map(({ revisionName, ...target }) => ({
          ...target,
          to:
            revisionName && revisionName === service.spec.template.metadata?.name ? 'template' : revisionName,
        })),
        limits: [read(service, 'max-scale', 'maxScale'), read(service, 'target'), service.spec.template.spec],
      });

      expect(waysIn(stopped)).toEqual(waysIn(running));
      expect(new Set(read(stopped, 'min-scale', 'minScale'))).toEqual(new Set(['0']));
      expect(read(stopped, 'initial-scale', 'initialScale')).toEqual(
        read(dataOf(text), 'initial-scale', 'initialScale'),
      );
      expect(read(stopped, 'class')).not.toContain('hpa.autoscaling.knative.dev');
      expect(stopped.spec.template.metadata.name).not.toBe('app-v2');
    }),
    searching(400),
  );
});

test('no other value changes, no comment is lost, and JSON stays JSON', () => {
  fc.assert(
    fc.property(sources, wishes, ({ text, style }, wish) => {
      const output = rendered(text, wish);
      expect(untouchable(output)).toEqual(untouchable(text));
      expect(commentsOf(output)).toEqual(commentsOf(text));
      expect(output.endsWith('\n')).toBe(text.endsWith('\n'));
      if (text.includes('\n')) expect(output).not.toMatch(style.crlf ? /[^\r]\n/ : /\r/);
      if (style.form.endsWith('json'))
        expect(
          JSON.parse(
            output.slice(style.opening.length + (style.crlf ? style.opening.split('\n').length - 1 : 0)),
          ),
        ).toEqual(dataOf(output));
    }),
    searching(400),
  );
});

test('in block style, only the lines of what changes are touched', () => {
  fc.assert(
    fc.property(
      sources.filter(({ style }) => style.form === 'block'),
      wishes,
      ({ text }, wish) => {
        const lines = (yaml) => yaml.split(/\r?\n/);
        const removed = diffArrays(lines(text), lines(rendered(text, wish))).flatMap((part) =>
          part.removed ? part.value : [],
        );
        expect(
          removed.filter(
            (line) =>
              !/knative\.dev|timeoutSeconds|app-v|evision|percent|\{\}|(labels|tag).?:|^ *(- *)?(#.*)?$/.test(
                line,
              ),
          ),
        ).toEqual([]);
      },
    ),
    searching(300),
  );
});

test('rendering twice changes nothing, and the path to a state does not matter', () => {
  fc.assert(
    fc.property(sources, wishes, wishes, ({ text }, first, second) => {
      const once = rendered(text, first);
      expect(rendered(once, first)).toBe(once);
      const normal = (yaml) => {
        const { metadata, ...rest } = dataOf(yaml);
        return { ...rest, metadata: { ...metadata, labels: metadata.labels ?? {} } };
      };
      const wasStoppedOrScaled = first.state === 'stopped';
      fc.pre(
        wasStoppedOrScaled ||
          (Object.keys(dataOf(text).metadata.labels ?? { a: 1 }).length > 0 &&
            dataOf(text).metadata.labels !== null),
      );
      expect(normal(rendered(once, second))).toEqual(normal(rendered(text, second)));
    }),
    searching(400),
  );
});

test('a start gives back the data, and for block style the bytes', () => {
  fc.assert(
    fc.property(sources, wishes, fc.boolean(), ({ text, style }, wish, byRemovingTheRule) => {
      const stopped = rendered(text, { ...wish, state: 'stopped' });
      const started = byRemovingTheRule
        ? renderText(stopped, stateFile([])).text
        : rendered(stopped, { state: 'running' });
      expect(dataOf(started)).toEqual(dataOf(text));
      expect(commentsOf(started)).toEqual(commentsOf(text));
      const merges = dataOf(text).spec.traffic?.filter(({ tag }) => !tag).length > 1;
      // A label that `visibility` takes off comes back in kpark's style, as it does for a running app.
      const losesLabel = wish.wake === 'anyone' && wish.visibility === 'public';
      if (style.form === 'block' && !merges && !losesLabel) expect(started).toBe(text);
    }),
    searching(600),
  );
});

test('the stopped data does not depend on the style, nor a start on the comments', () => {
  fc.assert(
    fc.property(services, styles, styles, (data, one, other) => {
      fc.pre(one.form !== 'anchors' && other.form !== 'anchors');
      const stopped = dataOf(rendered(write(data, one), { state: 'stopped' }));
      expect(dataOf(rendered(write(data, other), { state: 'stopped' }))).toEqual(stopped);
      expect(dataOf(rendered(write(stopped, other), { state: 'running' }))).toEqual(data);
    }),
    searching(300),
  );
});

test('one bad document leaves no output at all', () => {
  const bad = fc.constantFrom(
    'kind: Service\n',
    'apiVersion: v1\n',
    'apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata: {name: app}\n',
  );
  fc.assert(
    fc.property(services, bad, fc.boolean(), (data, broken, isFirst) => {
      const documents = [`${JSON.stringify(data)}\n`, broken];
      const result = renderText(
        stream(...(isFirst ? documents.reverse() : documents)),
        stateFile([{ name: 'app', state: 'stopped' }]),
      );
      expect(result).toMatchObject({ ok: false, files: [] });
    }),
    searching(50),
  );
});
