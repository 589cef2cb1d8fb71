// How to send a target through kpark, and what that would change in the cluster.
import { join, relative, resolve } from 'node:path';
import { type Diagnostic, isError, warning } from '../base/diagnostics/diagnostic.js';
import { listOf } from '../base/diagnostics/wording.js';
import { commonFolder, fromHere, isInside, withSlashes } from '../disk/paths.js';
import { roughText } from '../disk/read/text-file.js';
import { type Applier, settingsAtRisk } from '../manifests/appliers.js';
import { objectsNamedIn } from '../manifests/names.js';
import { type OutputFolder, sourceFolderOf } from '../output/io/folder.js';
import { type Applied, appliersOf, describeApplier } from './appliers.js';
import type { Contents } from './contents.js';
import type { Repository } from './repository.js';
import type { Target } from './target.js';
import { bypassesOf, howToStopHelmRelease } from './unseen.js';
import type { Verdict } from './verdict.js';

export const USUAL_OUT_DIR = 'rendered';

/** Says so if Flux lays settings over a target's output that were written for its source. */
export async function unfitSettings(repository: Repository, contents: Contents): Promise<Diagnostic[]> {
  return (await repository.outputs().all())
    .filter(({ marker }) => sourceFolderOf(marker) === contents.target.folder)
    .flatMap(({ folder }) => appliersOf(repository.tree(), folder).filter((each) => each.folder === folder))
    .filter(({ kind }) => kind === 'Kustomization')
    .flatMap((applied) => {
      const fields = settingsAtRiskIn(applied, contents, repository);
      const cause = `the Kustomization "${applied.name}" has settings that act otherwise on the output than on ${contents.target.name}: ${listOf(fields)}`;
      const fix = "Move them into the source's kustomization, or write them for the output.";
      return fields.length > 0 ? warning('unlike-flux', cause, fix, { file: applied.file }) : [];
    });
}

/** The lines that tell how to send each target through kpark, and what that would change. */
export async function adviceOnAppliers(
  repository: Repository,
  targets: readonly Target[],
): Promise<string[]> {
  const outputs = await repository.outputs().all();
  const verdicts = await repository.verdictsOn(targets.filter(({ mayHoldApps }) => mayHoldApps()));
  const lines = verdicts.flatMap((verdict) =>
    bypassesOf(repository, verdict.target, verdict.contents).flatMap((applied) =>
      adviceOn(applied, verdict, outputFor(applied.folder, outputs), repository),
    ),
  );
  const isFirst = outputs.length === 0 && lines.some((line) => line.includes('spec.path'));
  const render = ` Run "kpark render -R --out-dir ${USUAL_OUT_DIR}" and commit, before you edit Flux.`;
  const heading = `A stop can't arrive until these go through kpark.${isFirst ? render : ''}`;
  return lines.length > 0 ? ['', heading, ...lines] : [];
}

function adviceOn(applied: Applied, verdict: Verdict, output: string, repository: Repository): string[] {
  const { target, contents, diagnostics } = verdict;
  const { kind, name, top, folder } = applied;
  const who = `${target.name}: ${describeApplier(applied)} applies ${folder === target.folder ? 'it' : fromHere(folder)}.`;
  if (kind === 'HelmRelease') return [`${who} ${howToStopHelmRelease(name)}`];
  if (diagnostics.some(isError)) return [`${who} kpark can't render it yet, so leave that as it is.`];

  const isFlux = kind === 'Kustomization';
  const fields = listOf(contents ? settingsAtRiskIn(applied, contents, repository) : []);
  const steps = [
    // What is in no target would be missing from the output, and get pruned.
    !isInside(target.folder, folder) &&
      `Put a state file in ${fromHere(folder)}${isFlux ? ' too, under another metadata.name' : ' instead'}, so that all of that is rendered.`,
    fields &&
      `kpark can change what is deployed, because of its ${fields} settings. First move what they do into the source.`,
    `Compare first: ${comparison(applied, folder, output)}`,
    isFlux
      ? `Then set its spec.path to ./${withSlashes(relative(top, output))}`
      : `Then install kpark's plugin, and give this folder's Application "plugin: {name: kpark-v1}" in place of any other tool.`,
  ];
  return [who, ...steps.flatMap((step) => (step ? `  ${step}` : []))];
}

/** Both commands compare with the cluster. A diff of two builds would also show each object that only changed its place. */
function comparison({ kind, name, namespace }: Applier, source: string, output: string): string {
  const word = (text: string): string =>
    /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
  const flag = namespace && !namespace.includes('{') ? ` -n ${word(namespace)}` : '';
  return kind === 'Kustomization'
    ? `flux diff kustomization ${word(name)}${flag} --path ${word(fromHere(output))}`
    : `kpark render ${word(fromHere(source))}${flag} | kubectl diff${flag} -f -`;
}

function settingsAtRiskIn(applier: Applier, { target, inputs }: Contents, { tree }: Repository): string[] {
  const files = tree().folders.get(target.folder)?.kustomization?.files ?? [];
  return settingsAtRisk(applier, {
    text: inputs.map(({ text }) => text).join('\n'),
    names: inputs.flatMap(objectsNamedIn).map(({ name }) => name),
    kustomization: files.map(roughText).join('\n'),
  });
}

/** Where a source folder is rendered to, or will be by `render -R --out-dir rendered`. */
function outputFor(source: string, outputs: readonly OutputFolder[]): string {
  for (const { folder, marker } of outputs) {
    const origins = marker.searched ?? marker.sources ?? [];
    const base = commonFolder(origins);
    if (origins.length > 0 && isInside(base, source)) return join(folder, relative(base, source));
  }
  return resolve(USUAL_OUT_DIR, fromHere(source));
}
