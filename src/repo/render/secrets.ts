// No secret reaches Git through kpark: an output that Git would commit holds no Secret that Git lacks in the sources.
import { join } from 'node:path';
import { attempt, type Diagnostic, error, Failure } from '../../base/diagnostics/diagnostic.js';
import { nameOf } from '../../base/kube/object.js';
import { memoized } from '../../base/memo.js';
import { type DataMap, isSingleValue, mapAt } from '../../base/values.js';
import { gitRoot, listFiles, wouldCommit } from '../../disk/git.js';
import { fromHere, isInside, realLocation, upwardsFrom } from '../../disk/paths.js';
import { CHART_FILE, MARKER } from '../../disk/read/folder-marks.js';
import { roughText } from '../../disk/read/text-file.js';
import { pathsIn } from '../../disk/read/walk.js';
import { objectsIn } from '../../manifests/objects.js';
import type { Marker } from '../../output/marker.js';
import { filledDocuments } from '../../yaml/document.js';
import { parseDocument } from '../../yaml/parse/parse.js';
import { templatesOf } from '../build/chart.js';
import type { ChosenBuilder } from '../build/choose.js';
import { CIPHERTEXT } from '../build/kustomize.js';
import type { Contents } from '../contents.js';
import type { Readings } from '../readings.js';

/** One unencrypted value of a Secret, decoded. */
interface SecretValue {
  readonly secret: string;
  readonly text: string;
}

interface Leak {
  readonly secret: string;
  /** Undefined for a stream. */
  readonly file?: string;
  readonly why: string;
}

/** Picks the files that Git lacks. */
type OutOfGit = (files: readonly string[]) => Promise<string[]>;

const SECRET_KIND = /kind["']?\s*:\s*["']?Secret(?:List)?\b/;
const FIX =
  "Create that Secret apart, encrypted with SOPS or outside Git, and only name it here, as a chart's existingSecret does. Or have Git ignore the output.";

/** `folder` is where the output goes. */
export async function leakedSecrets(
  { target, inputs, builders }: Contents,
  marker: Marker,
  folder: string,
  readings: Readings,
): Promise<Diagnostic[]> {
  const top = gitRoot(realLocation(folder));
  if (top === undefined) return [];
  const outOfGit = outOfRepositories([top, gitRoot(target.folder) ?? top], readings);
  const isCommitted = (name: string): Promise<boolean> => wouldCommit(top, realLocation(join(folder, name)));
  const written = new Set(marker.files);
  const found: Diagnostic[] = [];
  for (const { path, text, real, outputPath } of inputs) {
    const values = written.has(outputPath) ? secretValuesIn(text) : [];
    if (values.length === 0) continue;
    // The marker has the text of a List, with any Secret in it.
    const documents = marker.unpatched?.[outputPath]?.filter((entry) => typeof entry !== 'string') ?? [];
    const kept = documents.flat().join('\n');
    const isExposed =
      (await isCommitted(outputPath)) || (secretValuesIn(kept).length > 0 && (await isCommitted(MARKER)));
    if (!isExposed) continue;
    const leak = await (real === undefined
      ? firstLeakOfStream(values, top)
      : firstLeak(values, real, builders.get(real), outOfGit));
    if (!leak) continue;
    const cause = `Git would commit the Secret "${leak.secret}" unencrypted in ${folder}, and ${leak.why}`;
    found.push(error('leaked-secret', cause, FIX, { file: leak.file ? fromHere(leak.file) : path }));
  }
  return found;
}

/** `source` is a plain file, or the folder that `builder` builds. */
async function firstLeak(
  values: readonly SecretValue[],
  source: string,
  builder: ChosenBuilder | undefined,
  outOfGit: OutOfGit,
): Promise<Leak | undefined> {
  const { files = [source], charts = [] } = builder?.sources ?? {};
  // A chart that Git lacks whole was downloaded, and its defaults are no secret.
  const downloaded = await outOfGit(charts.map((chart) => join(chart, CHART_FILE)));
  const own = charts.filter((chart) => !downloaded.includes(join(chart, CHART_FILE)));
  const read = [...files, ...own.flatMap((chart) => [join(chart, 'values.yaml'), ...templatesOf(chart)])];
  const textOf = memoized(roughText);

  const untraced: SecretValue[] = [];
  for (const value of values) {
    const holding = (paths: string[]): string[] => paths.filter((path) => holds(textOf(path), value));
    const named = holding(read);
    const holders = named.length > 0 ? named : holding(own.flatMap(filesForTemplates));
    // A template can also turn a value into anything, so one that no file holds may come from any that was read.
    const [file] = await outOfGit(holders.length > 0 ? holders : read.filter(textOf));
    const verb = holders.length > 0 ? 'comes' : 'may come';
    if (file) return { secret: value.secret, file, why: `it ${verb} from this file, which Git doesn't have` };
    if (holders.length === 0) untraced.push(value);
  }
  if (!builder || untraced.length === 0) return undefined;
  const again = new Set(secretValuesIn(await builder.buildAgain()).map(({ text }) => text));
  const madeUp = untraced.find(({ text }) => !again.has(text));
  return madeUp && { secret: madeUp.secret, file: source, why: 'each build makes up another value for it' };
}

/** Nothing tells where a stream came from, so each value has to be in some file that Git has. */
async function firstLeakOfStream(values: readonly SecretValue[], top: string): Promise<Leak | undefined> {
  const names = await listFiles(top, '--cached', '--others', '--exclude-standard');
  const unknown = values.find((value) => !names.some((name) => holds(roughText(join(top, name)), value)));
  return unknown && { secret: unknown.secret, why: 'no file that Git has holds its value' };
}

/** A template may ask for any file of its chart, but not for one of a dependency. */
function filesForTemplates(chart: string): string[] {
  return pathsIn(chart).filter((path) => !isInside(join(chart, 'charts'), path));
}

/** Git lacks a file that is outside the repositories at `tops`, or is ignored by one of them or by a submodule. */
function outOfRepositories(tops: readonly string[], readings: Readings): OutOfGit {
  const isLacking = memoized(async (file: string): Promise<boolean> => {
    const around = upwardsFrom(realLocation(file)).filter((each) => tops.some((top) => isInside(top, each)));
    const ignored = await Promise.all(
      around.filter((each) => gitRoot(each) === each).map(readings.ignoredIn),
    );
    return around.length === 0 || ignored.some((paths) => around.some((path) => paths.has(path)));
  });
  return async (files) => {
    const answers = await Promise.all(files.map(isLacking));
    return files.filter((_, index) => answers[index]);
  };
}

/** Line by line, since YAML indents a block. */
function holds(source: string, { text }: SecretValue): boolean {
  const isSpelledOut = text.split('\n').every((line) => source.includes(line.trim()));
  return isSpelledOut || source.includes(Buffer.from(text).toString('base64'));
}

/** What the Secrets of a text give away to whoever reads it. */
function secretValuesIn(text: string): SecretValue[] {
  if (!SECRET_KIND.test(text)) return [];
  return filledDocuments({ path: '', text })
    .filter((document) => SECRET_KIND.test(document.text))
    .flatMap((document) => {
      const parsed = attempt(() => parseDocument(document));
      // Kubernetes takes some YAML that kpark can't parse, so all of it counts.
      if (parsed instanceof Failure) return { secret: '?', text: document.text };
      const objects = objectsIn(parsed.data).map(({ data }) => data);
      return objects.filter(({ kind }) => kind === 'Secret').flatMap(valuesOf);
    })
    .filter((value) => value.text.trim() !== '' && !value.text.includes(CIPHERTEXT));
}

function valuesOf(secret: DataMap): SecretValue[] {
  const textsIn = (field: string): string[] =>
    Object.values(mapAt(secret, [field])).map((value) => (isSingleValue(value) ? String(value) : ''));
  const decoded = textsIn('data').map((text) =>
    text.startsWith(CIPHERTEXT) ? text : Buffer.from(text, 'base64').toString(),
  );
  return [...decoded, ...textsIn('stringData')].map((text) => ({ secret: nameOf(secret), text }));
}
