import { expect, test } from 'vitest';
import { kpark } from '../../support/cli.js';

test.each([
  [['--dry-run'], /Add --apply/],
  [['--context', 'staging'], /Add --apply/],
  [['--knative-namespace', 'two words'], /can't be the name of a namespace/],
  [['--apply', '--knative-namespace', 'a/../b'], /can't be the name of a namespace/],
])('setup autoscaler %j is refused', (flags, pattern) => {
  expect(kpark(['setup', 'autoscaler', ...flags])).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(pattern),
  });
});
