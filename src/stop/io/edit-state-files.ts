// `stop` and `start` on the disk: finds the apps, and works out each state file's new text and its switch. It writes nothing.

import { dirname } from 'node:path';
import {
  asWarning,
  type Diagnostic,
  Failure,
  fail,
  failsRenderLater,
  warning,
} from '../../base/diagnostics/diagnostic.js';
import { mayShareNamespace } from '../../base/kube/object.js';
import { groupBy } from '../../base/values.js';
import { isInside, isSameLocation } from '../../disk/paths.js';
import type { App } from '../../kinds/app.js';
import { prepareSwitch, type Switch } from '../../output/io/switch-outputs.js';
import type { Contents } from '../../repo/contents.js';
import { stateFilesBelow, unrenderedTargets } from '../../repo/passed-over.js';
import type { Repository } from '../../repo/repository.js';
import { unseenByAppliers, unseenByOverlays } from '../../repo/unseen.js';
import type { AppIdentity } from '../../state/types.js';
import { obey } from '../obey.js';
import type { Choice, Order } from '../order.js';
import { manifestsOf } from './holders.js';
import { type ChosenInFile, type LocatedApps, locateApps } from './locate-apps.js';
import { checkSpillover, NO_NEIGHBOURS, neighboursOf } from './spillover.js';

export interface EditedStateFile extends Switch {
  readonly lines: readonly string[];
  /** Whether a chosen app is in no output that the switch reaches. */
  readonly needsRender: boolean;
  readonly warnings: readonly Diagnostic[];
}

export async function editStateFiles(
  sources: Repository,
  choice: Choice,
  order: Order,
): Promise<{ files: EditedStateFile[]; warnings: Diagnostic[] }> {
  const located = await locateApps(sources, choice);
  const files: EditedStateFile[] = [];
  for (const chosen of located.byStateFile) files.push(await editOne(chosen, located, order));

  const outputs = await sources.outputs().switchable();
  const aboutOutputs = [...outputs.errors.map((found) => asWarning(found)), ...outputs.warnings];
  const aboutFiles = files.flatMap(({ warnings }) => warnings);
  return { files, warnings: [...located.warnings, ...aboutFiles, ...aboutOutputs] };
}

/** An output may have been rendered with a namespace that the order wasn't given, or the other way round. */
function isAmong(apps: readonly AppIdentity[]): (app: AppIdentity) => boolean {
  const byName = groupBy(apps, ({ name }) => name);
  return ({ kind, name, namespace }) =>
    (byName.get(name) ?? []).some(
      (other) => other.kind === kind && mayShareNamespace(namespace, other.namespace),
    );
}

async function editOne(chosen: ChosenInFile, located: LocatedApps, order: Order): Promise<EditedStateFile> {
  const { repository } = located;
  const { holders, choice } = chosen;
  const [{ target }, before] = [holders[0], holders[0].stateFile.file];
  // With --state, the user has said which file is meant.
  const isChosenForUser = target.stateFile.found !== 'named';
  const neighbours = isChosenForUser ? await neighboursOf(chosen, located) : NO_NEIGHBOURS;
  const elsewhere = neighbours.built.flatMap(({ apps }) => apps);
  const obeyed = obey(holders.map(manifestsOf), before, choice, order, elsewhere);
  const { stateFile: edited, apps, lines } = obeyed;
  if (before.text === '' && edited.text !== '') await repository.outputs().refuseReplacing(before.path);

  const unseen = isChosenForUser
    ? (await Promise.all(holders.map((each) => unseenBy(repository, each, apps)))).flat()
    : [];
  if (order.state === 'stopped' && unseen.length > 0) throw new Failure(unseen.map(asRefusal));
  if (isChosenForUser && target.shape === 'given') refuseOtherStateFile(apps, holders[0]);
  if (isChosenForUser) await refuseNamedStateFile(apps, holders[0], repository);
  const ofOthers = checkSpillover(neighbours, chosen, edited, order.now);

  const ofTargets = [
    ...holders.flatMap((each) => [...each.diagnostics.map(failsRenderLater), ...guessedNames(each, apps)]),
    ...unrenderedTargets(
      holders.map((each) => each.target).filter(({ leftOut }) => leftOut !== 'no state file'),
    ),
  ];
  const warnings = [...unseen, ...ofOthers, ...ofTargets, ...obeyed.warnings];

  const { byStateFile } = await repository.outputs().switchable();
  const switched = prepareSwitch({ before, text: edited.text }, byStateFile, isAmong(obeyed.mayLift));
  const needsRender = !apps.every(isAmong(switched.outputs.flatMap((output) => output.apps)));
  return { ...switched, lines, needsRender, warnings };
}

/** Says so if what deploys the chosen apps of a target doesn't read its state file. */
async function unseenBy(
  repository: Repository,
  contents: Contents,
  apps: readonly App[],
): Promise<Diagnostic[]> {
  const { shape, name } = contents.target;
  const files = apps.map(({ place }) => place.file);
  const byAppliers = await unseenByAppliers(repository, contents, files);
  const wayRound = `To pass over it, add --exclude ${name}.`;
  if (shape !== 'given') return byAppliers.map((found) => ({ ...found, hint: `${found.hint} ${wayRound}` }));
  // Only a folder that the user gives can be a base, since a search passes over those.
  const isOutput = contents.inputs.some(({ origin }) => origin === 'output');
  return [...(isOutput ? [] : unseenByOverlays(repository, contents)), ...byAppliers];
}

function asRefusal(found: Diagnostic): Diagnostic {
  const hint = `${found.hint} If it does go through kpark, name the folder with --path, and add --state ${found.file}.`;
  return { ...found, severity: 'error', code: 'unseen-stop', hint };
}

/** A subfolder with its own state file is rendered by that file, so an edit to the one above would do nothing. */
function refuseOtherStateFile(apps: readonly App[], contents: Contents): void {
  for (const file of stateFilesBelow(contents)) {
    const app = apps.find(({ place }) => isInside(dirname(file), place.file ?? '.'));
    if (!app) continue;
    const fix = `Add --path ${dirname(file)}, or --state ${contents.target.stateFile.path} if you mean that file.`;
    fail('unseen-stop', `the folder of "${app.name}" has this state file of its own`, fix, { file });
  }
}

/** An output that was rendered with --state goes by that file, so an edit to the nearest one would do nothing. */
async function refuseNamedStateFile(
  apps: readonly App[],
  { target, inputs }: Contents,
  repository: Repository,
): Promise<void> {
  const source = inputs.find(({ path }) => path === apps[0]?.place.file)?.real;
  const renders = (await repository.outputs().all())
    .filter(({ marker }) => source && marker.sources?.some((each) => isInside(each, source)))
    .map(({ marker }) => repository.asRecorded(marker));
  const isOther = ({ options: { state } }: Repository): boolean =>
    state !== undefined && !isSameLocation(state, target.stateFile.path);
  if (!renders[0] || !renders.every(isOther)) return;
  const { paths, options } = renders[0];
  const fix = `Run it again with "--state ${options.state} --path ${paths.join(' --path ')}".`;
  fail('unseen-stop', `the output of "${apps[0]?.name}" goes by this state file`, fix, {
    file: options.state,
  });
}

/** A rule for an app that is named after the Helm release would match nothing under another name. */
function guessedNames({ chart, target }: Contents, apps: readonly App[]): Diagnostic[] {
  const app = chart?.isHelmReleaseGuessed && apps.find(({ name }) => name.includes(chart.helmRelease));
  if (!app) return [];
  const cause = `the name "${app.name}" may come from the Helm release's, which kpark took to be "${chart.helmRelease}"`;
  const fix = 'State it: put "source: {helm: {release: NAME}}" in the spec of the state file.';
  return [warning('unnamed-release', cause, fix, { file: target.stateFile.path })];
}
