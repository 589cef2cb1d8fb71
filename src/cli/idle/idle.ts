import { fail } from '../../base/diagnostics/diagnostic.js';
import { textAt } from '../../base/values.js';
import type { Scope } from '../../cluster/fleet/scope.js';
import type { Candidate } from '../../idle/candidate.js';
import { pickNamed, readLiveApps, readSavedApps } from '../../idle/io/apps.js';
import { readHistory } from '../../idle/io/history.js';
import { connectByService, connectByUrl, type Prometheus, readAddress } from '../../idle/io/prometheus.js';
import { readSelector } from '../../idle/io/queries.js';
import { DAY, MINUTE, periodOf } from '../../idle/period.js';
import { analyse, entryOf, type Grouping, type Prices, totalsOf } from '../../idle/report.js';
import { checkSchedule } from '../../state/calendar/check.js';
import { readDuration } from '../../state/calendar/time.js';
import { type Options, questionOf } from '../cluster/options.js';
import { limitsOf, timeLimitOf, withCluster } from '../cluster/session.js';
import { note, print, printDiagnostics, printReport } from '../output.js';
import { drawReport } from './screen.js';

export interface IdleOptions extends Options {
  readonly prometheus: string;
  readonly prometheusHeader?: readonly string[];
  readonly prometheusSelector?: readonly string[];
  readonly since: string;
  readonly price?: string;
  readonly groupBy?: string;
  readonly timeZone: string;
}

const LONGEST_PERIOD = 90 * DAY;
const PRICE = /^(cpu|memory|gpu)=(\d+\.?\d*|\.\d+)$/;

export async function idle(names: readonly string[], options: IdleOptions): Promise<void> {
  const address = readAddress(options.prometheus, options.prometheusHeader ?? []);
  const selector = options.prometheusSelector?.map(readSelector).join(',');
  const length = parseSince(options.since);
  const { from, timeZone } = options;
  // Refuses a zone that a proposed schedule couldn't have.
  checkSchedule({ stop: '0 0 * * *', timeZone }, () => ({}));
  const prices = options.price === undefined ? undefined : parsePrices(options.price);
  const grouping = options.groupBy === undefined ? undefined : parseGrouping(options.groupBy);

  async function report(scope: Scope, neighbours: Candidate[], prometheus: Prometheus): Promise<void> {
    const apps = pickNamed(neighbours, scope);
    const history = await readHistory(prometheus, apps, { ...scope, selector }, periodOf(length, Date.now()));
    const analysis = analyse({ apps, neighbours, history, timeZone, prices });
    printDiagnostics(history.diagnostics);
    const entries = analysis.judgements.map((judgement) => entryOf(judgement, prices));
    const totals = totalsOf(analysis, grouping);
    if (options.output !== 'table') printReport(options.output, { apps: entries, ...totals }, () => []);
    else if (entries.length > 0) print(drawReport(analysis, totals, scope, process.stdout));
    else note(`No apps found${scope.namespace ? ` in the namespace ${scope.namespace}` : ''}.`);
  }

  if (from !== undefined && 'url' in address) {
    const { scope } = questionOf(names, options);
    return report(scope, readSavedApps(from, scope), connectByUrl(address, limitsOf(timeLimitOf(options))));
  }
  return withCluster(options, async (client, defaultNamespace) => {
    const { scope } = questionOf(names, options, from === undefined ? defaultNamespace : undefined);
    const apps = from === undefined ? await readLiveApps(client, scope) : readSavedApps(from, scope);
    const prometheus =
      'url' in address ? connectByUrl(address, client.limits) : connectByService(address, client);
    return report(scope, apps, prometheus);
  });
}

/** In milliseconds. */
function parseSince(text: string): number {
  const length = readDuration(text) ?? 0;
  if (length >= MINUTE && length <= LONGEST_PERIOD) return length;
  return fail('bad-usage', `--since "${text}" isn't a duration from 1m to 90d`, 'Write it like 12h or 14d.');
}

function parsePrices(text: string): Prices {
  const prices = new Map<string, number>();
  for (const part of text.split(',')) {
    const [, resource, price] = PRICE.exec(part.trim()) ?? [];
    if (resource === undefined || prices.has(resource)) {
      const fix = 'Name each of cpu, memory and gpu at most once, as in cpu=0.04,memory=0.005,gpu=2.5.';
      fail('bad-usage', `--price can't take "${part}"`, fix);
    }
    prices.set(resource, Number(price));
  }
  return Object.fromEntries(prices);
}

function parseGrouping(text: string): Grouping {
  if (text === 'namespace') return ({ namespace }) => namespace;
  const [, key] = /^label=([\w./-]+)$/.exec(text) ?? [];
  if (key) return ({ labels }) => textAt(labels, [key]) ?? '';
  const fix = 'Write "namespace", or a key as in label=team.';
  return fail('bad-usage', `--group-by can't take "${text}"`, fix);
}
