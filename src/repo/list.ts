// The apps of a repository, for the commands that only look. A fault that hides no app doesn't fail them.
import { existsSync } from 'node:fs';
import {
  attempt,
  type Diagnostic,
  distinct,
  Failure,
  failsRenderLater,
  warning,
} from '../base/diagnostics/diagnostic.js';
import { someOf } from '../base/diagnostics/wording.js';
import { nameOf } from '../base/kube/object.js';
import { hasAppTurnedOff } from './build/chart-advice.js';
import { withBases } from './build/kustomization.js';
import type { Verdicts } from './judge-all.js';
import { unbuiltTargets } from './passed-over.js';
import type { Repository } from './repository.js';
import { isRendered, type Target } from './target.js';
import type { Verdict } from './verdict.js';

/** On the paths as one target or, with `-R`, on each target in them that may hold apps. */
export async function judgeApps(repository: Repository, isRecursive = false): Promise<Verdicts> {
  const targets = isRecursive
    ? repository.targets().filter(({ mayHoldApps }) => mayHoldApps())
    : [repository.asOneTarget()];
  const verdicts = await repository.verdictsOn(targets);
  // The faults of one are worth their lines. Those of many that kpark doesn't render would bury the result.
  const foreign = verdicts.filter(({ target, contents }) => !contents && !isRendered(target));
  const brief = foreign.length > 1 ? foreign : [];
  const diagnostics = [
    ...verdicts.filter((verdict) => !brief.includes(verdict)).flatMap(aboutApps),
    ...unbuiltTargets(
      brief.map(({ target }) => target),
      'and so are not listed',
    ).map((found): Diagnostic => ({ ...found, severity: 'error' })),
    ...appsTurnedOff(verdicts),
  ];
  return { verdicts, diagnostics: distinct(diagnostics) };
}

/** The names of the apps, in order. What can't be built, or takes the network, is passed over. */
export async function appNamesIn(repository: Repository): Promise<string[]> {
  const isLocal = ({ folder }: Target): boolean =>
    [...withBases(folder, repository.readings.kustomizationIn).values()].every(({ references }) =>
      references.every(({ path }) => existsSync(path)),
    );
  const targets = attempt(() =>
    repository.targets().filter((target) => target.mayHoldApps() && isLocal(target)),
  );
  if (targets instanceof Failure) return [];
  const names = (await repository.sideBySide(targets, repository.contentsOf))
    .flatMap((contents) => (contents instanceof Failure ? [] : contents.inventory.apps))
    .map(({ manifest }) => nameOf(manifest.data));
  return [...new Set(names)].sort();
}

function aboutApps({ diagnostics, renderOnly }: Verdict): Diagnostic[] {
  return diagnostics
    .filter((found) => !(found.code === 'no-state-file' && renderOnly.includes(found)))
    .filter(({ code }) => code !== 'autoscaler-flag-missing')
    .map((found) => (renderOnly.includes(found) ? failsRenderLater(found) : found));
}

function appsTurnedOff(verdicts: readonly Verdict[]): Diagnostic[] {
  const names = verdicts
    .filter(({ contents }) => {
      const { chart, inputs = [] } = contents ?? {};
      return (
        chart?.values.length === 0 &&
        inputs.some(({ origin, text }) => origin === 'helm' && hasAppTurnedOff(chart, text))
      );
    })
    .map(({ target }) => target.name);
  if (names.length === 0) return [];
  const cause = `a chart's default values leave an app out: ${someOf(names)}`;
  return [
    warning(
      'chart-app-off',
      cause,
      'To see it, name your values in spec.source.helm.values of a state file.',
    ),
  ];
}
