// A plan as a comment on a pull request.
import { count, printable } from '../base/diagnostics/wording.js';
import type { PlannedChange } from './compare.js';

/** GitHub refuses a comment of more than 65,536 characters. */
const ROOM = { warnings: 15_000, table: 40_000, skipped: 5000 };

const VERBS = {
  stop: ['stops', 'stop'],
  start: ['starts', 'start'],
  go: ['is deleted', 'are deleted'],
  appear: ['appears', 'appear'],
  change: ['changes settings', 'change settings'],
} as const;

/** `skipped` are the targets that couldn't be compared. */
export function toMarkdown(changes: readonly PlannedChange[], skipped: readonly string[]): string {
  const warnings = changes.flatMap((change) =>
    change.notes
      .filter(({ isWarning }) => isWarning)
      .map(({ text }) => `> - **${asText(nameOf(change))}** in ${asText(change.target)}. ${asText(text)}.`),
  );
  const heading = ['| App | Target | Change | Notes |', '| --- | --- | --- | --- |'];
  const unbuilt = skipped.map((target) => `- ${asText(target)}`);
  const sections = [
    [`### kpark: ${summaryOf(changes)}`],
    warnings.length > 0 ? ['> [!WARNING]', ...within(ROOM.warnings, warnings, '> - ')] : [],
    changes.length > 0 ? [...heading, ...within(ROOM.table, changes.map(rowOf), '\n')] : [],
    skipped.length > 0
      ? ["Not compared, since they can't be rendered:", '', ...within(ROOM.skipped, unbuilt, '- ')]
      : [],
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

/** Such as "2 apps stop, 1 starts". */
function summaryOf(changes: readonly PlannedChange[]): string {
  const phrases = Object.entries(VERBS)
    .map(([verb, forms]) => ({ forms, amount: changes.filter((change) => verbOf(change) === verb).length }))
    .filter(({ amount }) => amount > 0)
    .map(
      ({ forms, amount }, index) =>
        `${index === 0 ? count(amount, 'app') : amount} ${forms[amount === 1 ? 0 : 1]}`,
    );
  return phrases.join(', ') || 'no app changes';
}

function verbOf({ from, to }: PlannedChange): keyof typeof VERBS {
  const [was, is] = [from, to].map((state) => state ?? 'absent');
  if (was === is) return 'change';
  if (is === 'absent') return 'go';
  if (was === 'absent') return 'appear';
  return is === 'stopped' ? 'stop' : 'start';
}

function rowOf(change: PlannedChange): string {
  const { target, from, to, notes } = change;
  const transition = from === to ? `stays ${to}` : `${from ?? 'new'} → **${to ?? 'gone'}**`;
  const remarks = notes.map(({ text }) => asText(text)).join('<br>');
  const cells = [asText(nameOf(change)), asText(target), transition, remarks];
  return `| ${cells.join(' | ')} |`;
}

function nameOf({ kind, namespace, name }: PlannedChange): string {
  return `${kind === 'Service' ? '' : `${kind} `}${namespace === null ? '' : `${namespace}/`}${name}`;
}

function within(room: number, lines: readonly string[], lead: string): readonly string[] {
  let used = 0;
  const over = lines.findIndex(({ length }) => {
    used += length + 1;
    return used > room;
  });
  return over === -1 ? lines : [...lines.slice(0, over), `${lead}And ${lines.length - over} more.`];
}

// A reason is anyone's text: it must make no markup, and call nobody to the pull request.
function asText(text: string): string {
  return printable(text)
    .replace(/[\\`*_~[\]<>|&$]/g, '\\$&')
    .replace(/[@#]/g, '$&&#8203;');
}
