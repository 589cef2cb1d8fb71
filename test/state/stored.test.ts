// State files that the released `stop` and `start` wrote, with the states that the released `list --at` gave.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTree, root } from '../support/cli.js';
import { service, stream } from '../support/manifests.js';
import { repository } from '../support/orders.js';

const { 'states.json': states, ...files } = readTree(join(root, 'fixtures/released/state-files'));

test.each(Object.keys(files))('%s gives the same states over time', (name) => {
  const repo = repository(stream(service('api'), service('web')), files[name]);
  for (const [time, expected] of Object.entries(JSON.parse(states)[name.replace('.yaml', '')])) {
    repo.tick(time);
    expect(
      repo
        .apps()
        .map((app) => `${app.name} ${app.state}`)
        .join(', '),
      time,
    ).toBe(expected);
  }
});
