import { expect, test } from 'vitest';
import { foldedTable, tableFormatter } from '../../src/cli/table.js';

const ROWS = [
  ['NAME', 'PHASE', 'NEXT', 'MESSAGE'],
  ['web', 'stopped', 'starts at 2027-01-04T08:00:00Z', 'no pods'],
  ['backoffice', 'failed', '-', "backoffice-00002 can't pull its image"],
];

test('a table that fits is left as it is', () => {
  expect(foldedTable(ROWS, 120)).toBe(tableFormatter()(ROWS));
});

test("the columns that don't fit go under each row, and no word is lost", () => {
  expect(foldedTable(ROWS, 40).split('\n')).toEqual([
    'NAME         PHASE',
    'web          stopped',
    '    NEXT starts at 2027-01-04T08:00:00Z',
    '    MESSAGE no pods',
    'backoffice   failed',
    "    MESSAGE backoffice-00002 can't pull",
    '    its image',
    '',
  ]);
});
