import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { attempt } from '../../src/base/diagnostics/diagnostic.js';
import { chooses } from '../../src/stop/choose.js';
import { domainMapping, service, stateFile, stream } from '../support/manifests.js';
import { model, refusal, repository } from '../support/orders.js';

const PREVIEW = { labels: { env: 'preview' } };
const APPS = stream(service('web'), service('pr-1', PREVIEW), service('pr-2', PREVIEW));
const NIGHT = '2027-01-04T22:00:00Z';
const OFFICE = {
  selector: 'env=preview',
  state: 'running',
  schedule: { start: '0 8 * * *', stop: '0 19 * * *' },
};
const WAKES = '  A request from inside the cluster still wakes it. With --wake never, none does.';
const withRules = (rules, apps = APPS) => repository(apps, stateFile(rules));

test('an app that came stopped is sealed all the same', () => {
  const repo = withRules([], service('web', { labels: { 'flyte.org/app-stopped': 'true' } }));
  expect(repo.run('stop web --wake never').apps).toMatchObject([{ wake: 'never' }]);
  expect(repo.rules()).toEqual([{ name: 'web', state: 'stopped', wake: 'never' }]);
});

describe('many apps at once', () => {
  test.each([
    ['--all', { name: '*' }, ['web', 'pr-1', 'pr-2']],
    ['pr-*', { name: 'pr-*' }, ['pr-1', 'pr-2']],
    ['-l env=preview', { selector: 'env=preview' }, ['pr-1', 'pr-2']],
    ['*-1 -l env', { name: '*-1', selector: 'env' }, ['pr-1']],
    ['--all -n shop', { name: '*' }, ['web', 'pr-1', 'pr-2']],
  ])('%s writes one rule, and start takes it out', (choice, chosen, stopped) => {
    const repo = withRules([]);
    repo.run(`stop ${choice}`);
    expect([repo.rules(), repo.stopped()]).toEqual([[{ ...chosen, state: 'stopped' }], stopped]);
    repo.run(`start ${choice}`);
    expect(repo.rules()).toEqual([]);
  });

  test.each([
    ['--all -n team-a', { name: '*', namespace: 'team-a' }, ['team-a/web']],
    ['team-*/web', { name: 'web', namespace: 'team-*' }, ['team-a/web', 'team-b/web']],
  ])('%s keeps to its namespaces', (choice, chosen, stopped) => {
    const repo = withRules(
      [],
      stream(...['team-a', 'team-b', 'ops'].map((namespace) => service('web', { namespace }))),
    );
    repo.run(`stop ${choice}`);
    expect([repo.rules(), repo.stopped()]).toEqual([[{ ...chosen, state: 'stopped' }], stopped]);
  });

  test('stop everything, then start two, is valid, and stopping everything again stops them', () => {
    const repo = repository(APPS);
    repo.run('stop --all');
    const allStopped = repo.text();
    repo.run('start web pr-1');
    expect([repo.stopped(), repo.findings()]).toEqual([['pr-2'], []]);
    repo.run('stop --all');
    expect(repo.text()).toBe(allStopped);
  });

  test('the latest order wins, though its rule was there before', () => {
    const repo = withRules([]);
    const stoppedAfter = (words) => repo.run(words) && repo.stopped();
    expect(['stop pr-*', 'stop --all', 'start pr-*', 'stop --all'].map(stoppedAfter).slice(2)).toEqual([
      ['web'],
      ['web', 'pr-1', 'pr-2'],
    ]);
  });

  test('a start gives its reason to an exception that has none', () => {
    const repo = withRules([
      { name: '*', state: 'stopped' },
      { name: 'web', state: 'running' },
    ]);
    expect(repo.findings()).toEqual(['shadowed-stop']);
    repo.run('start web');
    expect(repo.findings()).toEqual([]);
  });

  test('an exact rule stands if it gives a reason, and gives way if not', () => {
    const repo = withRules([
      { name: 'web', state: 'running', reason: 'Launch' },
      { name: 'pr-1', state: 'running', scale: { min: 1 } },
    ]);
    expect(repo.run('stop --all').lines).toEqual([
      'web: still running',
      '  The rule "web" on line 8 decides (Launch). Name the app to stop it all the same.',
      'pr-1: stopped',
      WAKES,
      'pr-2: stopped',
      WAKES,
    ]);
    expect([repo.rules()[1], repo.findings()]).toEqual([{ name: 'pr-1', scale: { min: 1 } }, []]);
  });

  test.each(['start --all', 'start --all --for 2h'])('%s says that an app is held', (words) => {
    const repo = withRules([{ name: 'web', state: 'stopped', reason: 'INC-42' }]);
    expect(repo.run(words).lines.slice(0, 2)).toEqual([
      'web: still stopped',
      '  The rule "web" on line 8 decides (INC-42). It is held. Only "kpark start web" with no time lifts that.',
    ]);
  });

  test('start --all leaves an absent app and an explained stop', () => {
    const repo = withRules([{ name: 'web', state: 'absent' }]);
    repo.run('stop pr-1 --reason Leak');
    repo.run('stop pr-2');
    expect(repo.run('start --all').printed).toMatch(
      /web: still absent.*pr-1: still stopped.*Leak.*pr-2: running/s,
    );
  });

  test('a stop says when a stronger schedule will undo it', () => {
    const repo = withRules([{ name: 'web', state: 'stopped', schedule: OFFICE.schedule }]);
    expect(repo.run('stop --all', NIGHT).printed).toContain('will start it at 2027-01-05T08:00:00Z');
  });

  test('a stop says when it brings back an absent app', () => {
    expect(withRules([{ name: 'pr-*', state: 'absent' }]).run('stop --all').printed).toContain(
      'It was absent',
    );
  });

  test.each(['--all', '-l env=preview'])('%s takes apps off their schedule only until start', (choice) => {
    const repo = withRules([OFFICE]);
    repo.run(`stop ${choice}`);
    repo.tick('2027-01-05T12:00Z');
    expect(repo.stopped()).toContain('pr-2');
    repo.run('start pr-1');
    repo.run(`start ${choice}`);
    expect(repo.rules()).toEqual([OFFICE]);
  });

  test('a start at night lasts until the morning', () => {
    const repo = withRules([{ ...OFFICE, state: 'stopped' }]);
    repo.run('start --all', NIGHT);
    expect(repo.rules()[1]).toEqual({
      name: '*',
      override: { state: 'running', until: '2027-01-05T08:00:00Z' },
    });
  });

  test('a search through targets can ask whether an app is meant', () => {
    const apps = [
      { name: 'web', namespace: 'shop', labels: {} },
      { name: 'web', kind: 'InferenceService', labels: {} },
      { name: 'pr-1', namespace: 'ops', labels: { env: 'preview' } },
    ];
    const meant = (choice) => apps.map(chooses({ names: [], ...choice }));
    expect(meant({ names: ['web'] })).toEqual([true, true, false]);
    expect(meant({ names: ['shop/web', 'Not a name'] })).toEqual([true, false, false]);
    expect(meant({ names: ['*'] })).toEqual([true, false, true]);
    expect(meant({ selector: 'env' })).toEqual([false, false, true]);
  });
});

describe('kinds', () => {
  const MIXED = stream(service('web'), service('ranker'), model('ranker'), model('llm'));

  test('a name finds its kind', () => {
    const repo = withRules([], MIXED);
    expect(repo.run('stop llm').lines).toEqual(['InferenceService llm: stopped', '  Nothing wakes it.']);
    expect(repo.rules()).toEqual([{ name: 'llm', kind: 'InferenceService', state: 'stopped' }]);
  });

  test('--kind settles a tie, and each kind has its own rule', () => {
    const repo = withRules([], MIXED);
    expect(repo.run('stop ranker').lines).toEqual([
      'ranker: stopped',
      WAKES,
      expect.stringContaining('--kind InferenceService'),
    ]);
    repo.run('stop ranker --kind inferenceservice');
    repo.run('stop ranker --kind Service');
    repo.run('start ranker --kind InferenceService');
    expect(repo.stopped()).toEqual(['ranker']);
  });

  test('a tie without a Service is an error', () => {
    const twins = ['InferenceService', 'InferenceGraph']
      .map((kind) => `apiVersion: serving.kserve.io/v1\nkind: ${kind}\nmetadata: {name: twin}\n`)
      .join('---\n');
    expect(refusal(() => withRules([], twins).run('stop twin'))).toBe('ambiguous-kind');
  });

  test('a rule for two kinds is split when only one is meant', () => {
    const repo = withRules(
      [{ name: 'ranker', kind: ['Service', 'InferenceService'], state: 'stopped', wake: 'never' }],
      MIXED,
    );
    repo.run('start ranker --kind Service');
    expect(repo.rules()).toEqual([
      { name: 'ranker', kind: 'Service', wake: 'never' },
      { name: 'ranker', kind: 'InferenceService', state: 'stopped', wake: 'never' },
    ]);
  });

  test('a pattern takes Services, and says what it leaves', () => {
    const repo = withRules([], MIXED);
    expect(repo.run('stop --all').lines.at(-1)).toMatch(/leaves out 2 apps .* --kind InferenceService/);
    expect([repo.stopped(), repo.findings()]).toEqual([['web', 'ranker'], []]);
    repo.run('stop --all --kind InferenceService');
    expect(repo.stopped()).toHaveLength(4);
    repo.run('start --all --kind Service --kind InferenceService');
    expect(repo.rules()).toEqual([]);
  });

  test('a setting goes only to the kinds that take it', () => {
    const repo = withRules([], MIXED);
    expect(refusal(() => repo.run('stop llm --domain-mappings keep'))).toBe('bad-usage');
    repo.run('stop llm web --domain-mappings keep');
    expect(repo.rules().map(({ domainMappings }) => domainMappings)).toEqual([undefined, 'keep']);
  });
});

describe('planning ahead', () => {
  const FRIDAY = '2027-01-08T18:00:00Z';

  test('a planned stop does nothing until a tick, and --for counts from its beginning', () => {
    const repo = withRules([]);
    expect(repo.run(`stop web --from ${FRIDAY} --for 2d`).lines).toEqual([
      `web: running now. From ${FRIDAY}: stopped until 2027-01-10T18:00:00Z`,
      WAKES,
      expect.stringContaining('takes a tick'),
    ]);
    expect([repo.tick('2027-01-08T17:59Z'), repo.stopped()]).toEqual([[], []]);
    expect([repo.tick(FRIDAY), repo.stopped()]).toEqual([['Begin the planned override of web'], ['web']]);
    expect([repo.tick('2027-01-10T18:00Z'), repo.rules()]).toEqual([
      ['Lift the expired override of web'],
      [],
    ]);
  });

  test('a planned stop is refused now if it would not render then', () => {
    const repo = withRules([], stream(APPS, domainMapping('a.org', 'web')));
    expect(refusal(() => repo.run(`stop web --from ${FRIDAY}`))).toBe('domain-mapping');
  });

  test('a plain order cancels a planned one, and says so', () => {
    const repo = withRules([]);
    repo.run(`stop web --from ${FRIDAY}`);
    expect(repo.run('start web').printed).toContain(`removes 1 override: stopped from ${FRIDAY}`);
    expect(repo.rules()).toEqual([]);
  });

  test('a planned start on a schedule lasts until the schedule starts the app', () => {
    const repo = withRules([OFFICE]);
    repo.run('start pr-1 --from 2027-01-05T06:00Z');
    expect(repo.rules()[1].override).toEqual({
      state: 'running',
      from: '2027-01-05T06:00:00Z',
      until: '2027-01-05T08:00:00Z',
    });
  });

  test('a planned start ends a stop then, and hands the app back to its schedule', () => {
    const repo = withRules([OFFICE]);
    repo.run('stop pr-1');
    repo.run('start pr-1 --from 2027-01-05T06:00Z');
    const stoppedAt = (now) => repo.tick(now) && repo.stopped().includes('pr-1');
    expect(['05T05:59', '05T06:00', '05T12:00', '05T20:00'].map((at) => stoppedAt(`2027-01-${at}Z`))).toEqual(
      [true, false, false, true],
    );
    expect(repo.rules()).toHaveLength(1);
  });

  test('without a start in the schedule, kpark start runs the app until the next stop', () => {
    const repo = withRules([{ name: 'pr-*', schedule: { stop: '0 19 * * *' } }]);
    repo.tick('2027-01-04T09:00Z');
    expect(repo.run('start pr-1').printed).toContain('running until 2027-01-04T19:00:00Z');
    const stoppedAt = (now) => repo.tick(now) && repo.stopped();
    expect(['2027-01-04T18:59Z', '2027-01-04T19:00Z', '2027-01-05T12:00Z'].map(stoppedAt)).toEqual([
      ['pr-2'],
      ['pr-1', 'pr-2'],
      ['pr-1', 'pr-2'],
    ]);
  });
});

const at = (hour) => `2027-01-04T${hour}:00:00Z`;

describe('timed orders', () => {
  test('add up, the later winning, and one override is a map', () => {
    const repo = withRules([{ name: '*', state: 'stopped' }]);
    repo.run('start web --for 8h');
    repo.run('stop web --for 2h');
    repo.run('start web --for 1h');
    expect(repo.rules()[1].override).toHaveLength(3);
    const stateAt = (hour) => repo.tick(at(hour)) && repo.apps()[0].state;
    expect([12, 13, 14].map(stateAt)).toEqual(['running', 'stopped', 'running']);
    expect(repo.rules()[1].override).toEqual({ state: 'running', until: at(20) });
  });

  test('leave no trace, of their settings either', () => {
    const repo = withRules([{ name: 'web', state: 'stopped' }]);
    const before = repo.text();
    repo.run('stop web --for 5h --wake never --reason Move');
    expect(repo.run('stop web --for 1h').apps).toMatchObject([{ wake: 'never', wish: { reason: 'Move' } }]);
    repo.tick(NIGHT);
    expect(repo.text()).toBe(before);
  });

  test('lend their settings to no stop that outlasts them', () => {
    const repo = withRules([], stream(APPS, domainMapping('a.org', 'web')));
    repo.run('stop web --for 2h --domain-mappings drop');
    expect(
      ['stop web --for 3h', 'stop --all', 'stop web --for 1h'].map((words) => refusal(() => repo.run(words))),
    ).toEqual(['domain-mapping', 'domain-mapping', 'not refused']);
  });

  test("don't pile up when one is renewed", () => {
    const repo = withRules([{ name: '*', state: 'stopped' }]);
    for (const hour of [12, 13, 14]) repo.run('start pr-1 --for 3h', at(hour));
    expect(repo.rules()[1].override).toEqual({ state: 'running', until: at(17) });
  });

  test('are removed by a plain one, which says so', () => {
    const repo = withRules([]);
    repo.run('stop web --for 2h');
    repo.run('start web --for 1h');
    expect(repo.run('stop web').lines[1]).toBe(
      `  This removes 2 overrides: stopped until ${at(14)}, running until ${at(13)}.`,
    );
    expect(repo.rules()).toEqual([{ name: 'web', state: 'stopped' }]);
  });
});

describe.each([
  ['its state', [{ name: 'web', state: 'stopped', reason: 'Leak' }]],
  [
    'an override',
    [
      { ...OFFICE, selector: '!env' },
      { name: 'web', override: { state: 'stopped', reason: 'Leak' } },
    ],
  ],
  ['absence', [{ name: 'web', state: 'absent', reason: 'Leak' }]],
])('an app that is held by %s', (_, rules) => {
  test.each(['--for 2h', `--from ${at(15)}`])('refuses start %s, and shows why', (time) => {
    const { diagnostics } = attempt(() => withRules(rules).run(`start web ${time}`));
    expect(diagnostics).toMatchObject([{ code: 'held-app', message: expect.stringContaining('Leak') }]);
  });

  test.each(['stop web', 'stop web --for 1h --wake anyone --reason Demo', `stop web --from ${at(15)}`])(
    'is left as it is by %s',
    (words) => {
      const repo = withRules(rules);
      expect(repo.run(words).printed).toMatch(/It is held \w+ \(Leak\)/);
      expect(repo.rules()).toEqual(rules);
    },
  );

  test('runs for the time of a forced start, and is then held again', () => {
    const repo = withRules(rules);
    expect(repo.run('start web --for 2h --force').apps).toMatchObject([{ state: 'running' }]);
    repo.tick(at(14));
    expect(repo.rules()).toEqual(rules);
  });

  test('is down again at once if a stop follows a forced start', () => {
    const repo = withRules(rules);
    repo.run('start web --for 2h --force');
    repo.run('stop web');
    expect(repo.rules()).toEqual(rules);
  });

  test('is lifted by a plain start, which says so', () => {
    expect(withRules(rules).run('start web').printed).toMatch(/^web: running.*lifts its hold \(Leak\)/s);
  });
});

describe('a rule with a reason', () => {
  const INCIDENT = { name: 'web', state: 'stopped', reason: 'Leak' };
  const ALL_STOPPED = { name: '*', state: 'stopped' };

  test.each([
    [INCIDENT, 'start'],
    [{ name: 'web', state: 'absent' }, 'start'],
    [{ name: 'web', state: 'running', reason: 'Launch' }, 'stop'],
    [{ name: 'web', state: 'running', schedule: OFFICE.schedule, reason: 'Office' }, 'stop'],
  ])('%j stands through a timed %s of all, and is not touched', (rule, verb) => {
    const repo = withRules([rule, ALL_STOPPED]);
    expect(repo.run(`${verb} --all --for 2h`).lines[0]).toContain(`web: still ${rule.state}`);
    expect(repo.rules()[0]).toEqual(rule);
  });

  test.each([
    [[INCIDENT], 'start web --for 2h --force', undefined],
    [[INCIDENT], 'start web --for 2h --force --reason Probe', 'Probe'],
    [[INCIDENT], 'stop web --reason Night', 'Leak; Night'],
    [[INCIDENT], 'stop web --reason Leak-42', 'Leak-42'],
    [[{ ...ALL_STOPPED, reason: 'Costs' }], 'stop web', 'Costs'],
    [[{ name: 'web', scale: { min: 1 }, reason: 'Latency' }], 'stop --all --reason Costs', 'Costs'],
    [[{ ...OFFICE, selector: '!env', reason: 'Office' }], 'stop web', undefined],
  ])('under %j and after %s, the reason is %s', (rules, words, reason) => {
    expect(withRules(rules).run(words).apps[0].wish.reason).toBe(reason);
  });
});

test("a start does not end with another rule's override", () => {
  const repo = withRules([{ name: 'w*', state: 'stopped' }]);
  repo.run('start --all --for 2h');
  expect(repo.run('start web').lines).toEqual(['web: running']);
  repo.tick(NIGHT);
  expect(repo.stopped()).toEqual([]);
});

test('a start on a schedule tells of a stop that is planned for all', () => {
  const repo = withRules([OFFICE]);
  repo.run('stop --all --from 2027-01-08T12:00Z --for 1h');
  expect(repo.run('start pr-1').lines).toEqual([
    'pr-1: running, and on its schedule until 2027-01-08T12:00:00Z, then stopped until 2027-01-08T13:00:00Z, then back on its schedule',
  ]);
});

describe('what a stop tells of', () => {
  const object = (apiVersion, kind, spec) => stringify({ apiVersion, kind, metadata: { name: 'x' }, spec });
  const sink = { ref: { apiVersion: 'serving.knative.dev/v1', kind: 'Service', name: 'web' } };
  const CALLED = stream(
    service('web'),
    object('sources.knative.dev/v1', 'PingSource', { schedule: '* * * * *', sink }),
    object('eventing.knative.dev/v1', 'Trigger', { subscriber: sink }),
    object('networking.k8s.io/v1', 'Ingress', { defaultBackend: { service: { name: 'web' } } }),
    object('serving.knative.dev/v1', 'Route', { traffic: [{ configurationName: 'web', percent: 100 }] }),
    object('networking.istio.io/v1', 'VirtualService', {
      gateways: ['public'],
      http: [{ rewrite: { authority: 'web.shop.svc.cluster.local' } }],
    }),
  );
  const notesOf = ({ lines }) =>
    lines.slice(1).map((line) => line.trim().replace(/ "x" \(apps.yaml.*?\)/, ''));

  test('each caller of an app that wakes, once the user has accepted that it stays public', () => {
    const repo = withRules([], CALLED);
    expect(refusal(() => repo.run('stop web'))).toBe('domain-mapping');
    expect(notesOf(repo.run('stop web --wake in-cluster --domain-mappings keep'))).toEqual([
      WAKES.trim(),
      ...['PingSource', 'Trigger'].map((kind) => `${kind} goes on sending, and its events wake the app.`),
      ...['Ingress', 'Route', 'VirtualService'].map(
        (kind) => `${kind} still leads to it, so a request from outside wakes the app.`,
      ),
    ]);
    expect(repo.findings()).toEqual([]);
  });

  test('each caller of a sealed app, once the user has chosen what becomes of events', () => {
    const repo = withRules([], CALLED);
    expect(refusal(() => repo.run('stop web --wake never'))).toBe('events-lost');
    expect(notesOf(repo.run('stop web --wake never --events pause')).slice(0, 4)).toEqual([
      'Nothing wakes it: a request gets 504, or 404 at its public URL.',
      'PingSource pauses, and resumes with the app.',
      'Trigger goes on sending, and its events are lost once their retries end.',
      'Ingress still leads to it, and its requests get 504.',
    ]);
    expect(repo.findings()).toEqual([]);
  });

  test('a template that is held back, and so sealed', () => {
    const repo = withRules([], service('web', { traffic: [{ revisionName: 'web-00001', percent: 100 }] }));
    expect(repo.run('stop web').printed).toContain('It is sealed, since its template has less than all');
    expect(repo.run('stop web --wake in-cluster').printed).not.toContain('sealed');
  });

  test('pruning', () => {
    const repo = withRules([], stream(APPS, domainMapping('a.org', 'web')));
    expect(repo.run('stop web --domain-mappings drop').printed).toMatch(
      /"a.org".*left out.*public unless .* prunes it/,
    );
  });
});

test.each([[[]], [[OFFICE]], [[{ name: '*', state: 'stopped', wake: 'never' }]]])(
  '--wake changes a stopped app both ways, under %j',
  (rules) => {
    const repo = withRules(rules);
    const wakes = ['never', 'in-cluster', 'never'].map(
      (wake) => repo.run(`stop pr-1 --wake ${wake}`).apps[0].wake,
    );
    expect(wakes).toEqual(['never', 'in-cluster', 'never']);
  },
);

describe('the settings of a stop', () => {
  const MAPPED = stream(APPS, domainMapping('a.org', 'web'));
  const LEAK = { name: 'web', state: 'stopped', reason: 'Leak' };
  const PLANNED = { name: 'web', override: { state: 'stopped', from: NIGHT, reason: 'Move' } };

  test.each([
    ['--wake anyone', LEAK, {}],
    ['--wake anyone', PLANNED, {}],
    ['--wake in-cluster', LEAK, { wake: 'never' }],
    ['--domain-mappings keep', LEAK, {}],
  ])('for many apps open no stop that has a reason: %s, %j', (flags, rule, defaults) => {
    const spec = { defaults: { domainMappings: 'drop', ...defaults } };
    const repo = repository(MAPPED, stateFile([rule], spec));
    const { diagnostics } = attempt(() => repo.run(`stop --all ${flags}`));
    expect(diagnostics).toMatchObject([{ code: 'stop-would-open', line: 8 }]);

    const mended = { ...rule, ...parse(/{.*}/.exec(diagnostics[0].hint)[0]) };
    expect(refusal(() => repository(MAPPED, stateFile([mended], spec)).run(`stop --all ${flags}`))).toBe(
      'not refused',
    );
  });

  test('for many apps may seal such a stop, and only whoever repeats its reason may open it', () => {
    const repo = withRules([LEAK]);
    expect(repo.run('stop --all --wake never').apps[0]).toMatchObject({ name: 'web', wake: 'never' });
    expect(repo.run('stop --all --for 2h --wake anyone').apps[0].wake).toBe('never');
    expect(refusal(() => repo.run('stop web --wake anyone'))).toBe('stop-would-open');
    expect(repo.run('stop web --wake anyone --reason Leak').apps).toMatchObject([{ wake: 'anyone' }]);
  });

  test("are refused where another rule's wake: anyone would ignore them", () => {
    const repo = withRules([{ name: '*', wake: 'anyone' }], MAPPED);
    expect(refusal(() => repo.run('stop web --domain-mappings drop'))).toBe('bad-usage');
    expect(refusal(() => repo.run('stop --all --events pause'))).toBe('bad-usage');
    expect(repo.run('stop web --domain-mappings drop --wake in-cluster').apps).toMatchObject([
      { callers: [{ fate: 'dropped' }] },
    ]);
  });
});

test('a second stop keeps the reason of the first', () => {
  for (const rules of [[], [OFFICE]]) {
    const repo = withRules(rules);
    repo.run('stop pr-1 --reason Leak');
    expect(repo.run('stop pr-1 --wake never').apps[0].wish.reason).toBe('Leak');
  }
});

describe('a new state file', () => {
  test('leaves the autoscaler flag to the user, who is told once', () => {
    const repo = repository(APPS);
    expect(repo.run('stop web').lines.at(-1)).toContain('"kpark setup autoscaler --apply" once');
    expect([repo.state().autoscaler, repo.findings()]).toEqual(['external', []]);
    expect(repo.run('stop pr-1').lines).toEqual(['pr-1: stopped', WAKES]);
  });

  test('sets the flag itself where the input has the settings', () => {
    const settings =
      'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: config-autoscaler, namespace: knative-serving}\n';
    const repo = repository(stream(APPS, settings));
    expect([repo.run('stop web').lines, repo.state().autoscaler]).toEqual([['web: stopped', WAKES], 'patch']);
  });
});

describe('a fault in a rule', () => {
  const FAULTS = [
    [[{ name: 'pr-1', scale: { min: 5, max: 2 } }]],
    [[{ name: 'pr-*', stat: 'stopped' }]],
    [[{ selector: 'env', schedule: { stop: 'never' } }]],
    [
      [
        { name: 'pr-1', state: 'stopped' },
        { name: 'pr-1', state: 'running' },
      ],
    ],
  ];

  test.each(FAULTS)('%j holds up only its own apps', (rules) => {
    const repo = withRules(rules);
    expect(repo.run('stop web').warnings).toMatchObject([
      { severity: 'warning', code: expect.stringMatching(/^(bad|duplicate)-/) },
    ]);
    expect(repo.rules()).toEqual([...rules, { name: 'web', state: 'stopped' }]);
    expect(refusal(() => repo.run('stop pr-1'))).toMatch(/^(bad|duplicate)-/);
  });

  test.each([[{ nmae: 'pr-1', state: 'running' }], [{ selector: 'env in preview' }], ['pr-1']])(
    '%j holds up every app, since it could mean any',
    (rule) => {
      expect(refusal(() => withRules([rule]).run('stop web'))).toMatch(/^bad-/);
    },
  );
});

test.each([
  ['stop', 'bad-usage'],
  ['stop web --all', 'bad-usage'],
  ['stop web -l env', 'bad-usage'],
  ['stop -l ', 'bad-selector'],
  ['stop -l env=live', 'unknown-app'],
  ['stop pr-[', 'bad-state'],
  ['stop web --kind HelmRelease', 'unknown-app'],
  ['stop web --from 2027-01-01T00:00Z', 'bad-time'],
  ['stop web --from 2027-02-02T00:00Z --until 2027-02-01T00:00Z', 'bad-time'],
  ['stop web --from 9999-12-31T00:00Z --for 2d', 'bad-time'],
])('%j is refused', (words, code) => {
  expect(refusal(() => withRules([]).run(words))).toBe(code);
});
