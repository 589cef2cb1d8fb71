import { expect, test } from 'vitest';
import { checkSettings } from '../../../src/cluster/doctor/checks.js';

test.each([
  ['allow-zero-initial-scale', undefined, 'failed'],
  ['allow-zero-initial-scale', 'True', 'ok'],
  ['allow-zero-initial-scale', 'yes', 'failed'],
  ['enable-scale-to-zero', undefined, 'ok'],
  ['enable-scale-to-zero', 'false', 'failed'],
  ['pod-autoscaler-class', undefined, 'ok'],
  ['pod-autoscaler-class', 'hpa.autoscaling.knative.dev', 'failed'],
  ['pod-autoscaler-class', 'custom.example.com', 'warning'],
  ['rollout-duration', '0', 'ok'],
  ['rollout-duration', '380', 'warning'],
])('%s: %s is %s', (name, value, result) => {
  const settings = { data: { [name]: value } };
  const checks = checkSettings(settings, settings);
  const check = checks.find((each) => each.name === name);
  expect(check.result).toBe(result);
  expect('fix' in check).toBe(result !== 'ok');
});

test('the older spelling of the rollout duration counts', () => {
  const settings = { data: { rolloutDuration: '120' } };
  expect(checkSettings(settings, settings).at(-1).result).toBe('warning');
});

test("a cluster-wide rollout is said to prolong a seal's 504", () => {
  const checks = checkSettings({ data: {} }, { data: { 'rollout-duration': '60' } });
  expect(checks.at(-1).message).toContain('504');
});
