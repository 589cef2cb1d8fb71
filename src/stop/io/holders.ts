// Which of the searched targets hold the apps that one name, glob or selector means.
import { attempt, type Diagnostic, Failure, fail, isError } from '../../base/diagnostics/diagnostic.js';
import { listOf } from '../../base/diagnostics/wording.js';
import { installsChart } from '../../kinds/all.js';
import type { Contents } from '../../repo/contents.js';
import { unbuiltTargets } from '../../repo/passed-over.js';
import type { Repository } from '../../repo/repository.js';
import { isRendered } from '../../repo/target.js';
import { isInstalledChart } from '../../repo/unseen.js';
import { isGlob } from '../../state/rules/glob.js';
import { choose, chooses } from '../choose.js';
import type { Choice } from '../order.js';
import { candidatesOf, type Searched } from './candidates.js';

/** `choice` has at most one name. `isPreferred` tells the targets that the user named. */
export function holdersOf(
  choice: Choice,
  searched: Searched,
  isPreferred: (contents: Contents) => boolean,
  repository: Repository,
): Contents[] {
  const isChosen = chooses(choice);
  const all = searched.built.filter((each) => candidatesOf(each).some(isChosen));
  if (all.length === 0) refuseUnknown(choice, searched);
  const [name] = choice.names;
  if (name !== undefined && !isGlob(name))
    return onlyHolder(name, all.some(isPreferred) ? all.filter(isPreferred) : all, repository);

  const withoutNamespace = all.filter(
    (each) =>
      each.stateFile.state.source.namespace === undefined &&
      !isPreferred(each) &&
      candidatesOf(each).some((app) => isChosen(app) && !app.namesNamespace),
  );
  if (!choice.namespace || all.length === 1 || withoutNamespace.length === 0) return all;
  const names = listOf(withoutNamespace.map(({ target }) => target.name));
  const cause = `-n can't tell whether these targets are deployed to "${choice.namespace}", since they name no namespace: ${names}`;
  return fail('several-targets', cause, 'Choose with --path, or give each its spec.source.namespace.');
}

function onlyHolder(name: string, holders: Contents[], repository: Repository): Contents[] {
  if (holders.length === 1) return holders;
  // A HelmRelease is often named as its chart's Service is, and only the HelmRelease can be stopped.
  const others = holders.filter((each) => !isInstalledChart(repository, each));
  const hasHelmRelease = (each: Contents): boolean =>
    candidatesOf(each).some((app) => installsChart(app) && app.name === name);
  if (others.length > 0 && others.length < holders.length && others.every(hasHelmRelease))
    return onlyHolder(name, others, repository);
  const flags = holders.map(({ target }) => `--path ${target.name}`);
  return fail(
    'several-targets',
    `"${name}" is in ${holders.length} targets`,
    `Choose one: ${flags.join(', or ')}`,
  );
}

/** The app may be in what couldn't be read, so that is reported too. */
function refuseUnknown(choice: Choice, { built, unbuilt }: Searched): void {
  const inventories = built.map(({ inventory }) => inventory);
  const unknown = attempt(() => choose(choice, built.flatMap(candidatesOf), inventories));
  if (!(unknown instanceof Failure)) return;
  const inFull = unbuilt.filter(({ target }) => unbuilt.length === 1 || isRendered(target));
  throw new Failure([
    ...inFull.flatMap(({ failure }) => failure.diagnostics),
    ...notSearched(unbuilt.filter((each) => !inFull.includes(each))),
    ...inventories.flatMap(({ diagnostics }) => diagnostics.filter(isError)),
    ...unknown.diagnostics,
  ]);
}

export function notSearched(unbuilt: Searched['unbuilt']): Diagnostic[] {
  return unbuiltTargets(
    unbuilt.map(({ target }) => target),
    "and so can't be searched",
  );
}
