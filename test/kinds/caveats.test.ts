import { expect, test } from 'vitest';
import { compareTargets } from '../../src/plan/compare.js';
import { decide } from '../../src/render/decide.js';
import { scan } from '../../src/render/scan.js';
import { parseState } from '../../src/state/file/parse.js';
import { folder, kpark } from '../support/cli.js';
import { service, stateFile } from '../support/manifests.js';

const ON_HPA = service('web', {
  annotations: { 'autoscaling.knative.dev/class': 'hpa.autoscaling.knative.dev' },
});
const rollingFor = (duration, key = 'rollout-duration') =>
  service('web').replace('name: web', `name: web\n  annotations: {serving.knative.dev/${key}: ${duration}}`);
const [KEEP, SEAL] = [{ revisions: { keep: 3 } }, { wake: 'never' }];

function decided(text, rule) {
  const state = parseState({
    path: 'kpark.yaml',
    text: stateFile([{ name: 'web', state: 'stopped', ...rule }]),
  });
  return decide(scan([{ path: 'app.yaml', text }]), state);
}
const caveatsOf = (text, rule) => decided(text, rule).apps[0].caveats;

test.each([
  ['an HPA under revisions.keep', ON_HPA, KEEP, ['deletes the release that was serving']],
  ['an HPA that keeps nothing', ON_HPA, {}, []],
  ['an HPA that runs', ON_HPA, { ...KEEP, state: 'running' }, []],
  ["Knative's own autoscaler", service('web'), KEEP, []],
  ['a seal before a slow rollout', rollingFor('600s'), SEAL, ['rollout-duration of 600s']],
  ['the older spelling', rollingFor('2m', 'rolloutDuration'), SEAL, ['rollout-duration of 2m']],
  ['a seal before the shortest rollout', rollingFor('1s'), SEAL, []],
  ['a slow rollout without a seal', rollingFor('600s'), {}, []],
])('the caveats of %s', (_, text, rule, phrases) => {
  expect(caveatsOf(text, rule)).toEqual(phrases.map((phrase) => expect.stringContaining(phrase)));
});

test.each([
  [ON_HPA, KEEP],
  [rollingFor('600s'), SEAL],
])('stop tells of a caveat, and plan warns of it once (%#)', (text, rule) => {
  const [caveat] = caveatsOf(text, rule);
  const cwd = folder({ 'app.yaml': text, 'kpark.yaml': stateFile([{ name: 'web', ...rule }]) });
  const { stdout, stderr } = kpark(['stop', 'web'], { cwd });
  expect(stdout + stderr).toContain(caveat);

  const side = (more) => [{ target: '.', decided: decided(text, { ...rule, ...more }) }];
  const notesFrom = (before) => compareTargets(side(before), side({})).flatMap(({ notes }) => notes);
  expect(notesFrom({ state: 'running' })).toContainEqual({ text: caveat, isWarning: true });
  expect(notesFrom({})).toEqual([]);
});
