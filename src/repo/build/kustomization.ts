// What a kustomization reads, found without building it.
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { attempt, Failure, fail } from '../../base/diagnostics/diagnostic.js';
import { type Data, isList, isMap, textAt } from '../../base/values.js';
import { fromHere, isFile, isFolder, realLocation } from '../../disk/paths.js';
import { KUSTOMIZATION_NAMES } from '../../disk/read/folder-marks.js';
import { readTextFile } from '../../disk/read/text-file.js';
import type { TextFile } from '../../yaml/document.js';
import { parseAll } from '../../yaml/parse/parse.js';

export interface Reference {
  /** The field that holds it, in lower case: kustomize reads field names in any case. */
  readonly field: string;
  readonly written: string;
  /** Absolute. It leads nowhere if what is written is a URL. */
  readonly path: string;
  /** The file that holds it. */
  readonly file: string;
  readonly isInSecretGenerator: boolean;
}

export interface Kustomization {
  readonly files: readonly string[];
  readonly isComponent?: boolean;
  readonly references: readonly Reference[];
  /** The local folders that it includes, with symbolic links resolved. */
  readonly bases: readonly string[];
  /** Why `references` may be incomplete. */
  readonly unreadable?: Failure | undefined;
}

/** Fails if a path, taken from `folder`, may not be read. */
export type Confine = (folder: string, path: string, file: string) => void;

export const PLUGIN_FIELD = /^(?:generators|transformers|validators)$/u;
export const PATCH_FIELD = /^(?:path|patches|patchesstrategicmerge)$/u;
const INLINE_FIELD = /^(?:generators|transformers|validators|paths|patches|patchesstrategicmerge)$/u;
const BASE_FIELD = /^(?:resources|bases|components|generators|transformers|validators)$/u;
const FILE_FIELD =
  /^(?:paths?|patches|patchesstrategicmerge|targetfilepath|files|envs?|crds|configurations|valuesfile|additionalvaluesfiles|charthome|confighome)$/u;
/** These hold paths into an object, or a chart's values. */
const NO_FILES =
  /^(?:fieldspecs|fields|valuesinline|metadata|options|pairs|commonlabels|commonannotations)$/u;
const LOCAL_GIT_URL = /^(?:git::)?file:\/+/i;
/** Besides the line feed, kustomize ends a line at each of these. */
const OTHER_LINE_END = /\r(?!\n)|[\u0085\u2028\u2029]/g;
/** kustomize decodes a `!!binary` value, also where an escape or a directive spells the tag. */
const BINARY_TAG = /(?<![\w=])!\S*(?:binary|%[\da-f]{2})|^\W?%TAG/im;
const DEFAULT_CHART_HOME = 'charts';

export function readKustomization(folder: string, confine?: Confine): Kustomization {
  const files = KUSTOMIZATION_NAMES.map((name) => fromHere(join(folder, name))).filter(existsSync);
  for (const file of files) confine?.(folder, basename(file), file);
  const references: Reference[] = [];
  const seen = new Set<string>();

  const documentsIn = ({ path, text }: TextFile): Data[] => {
    const file = { path, text: text.replace(OTHER_LINE_END, '\n') };
    if (confine) refuseBinary(file);
    return parseAll(file);
  };
  const visit = (data: Data, field: string, file: string, isInSecretGenerator: boolean): void => {
    if (isList(data)) for (const item of data) visit(item, field, file, isInSecretGenerator);
    else if (isMap(data)) {
      for (const [key, value] of Object.entries(data)) {
        // Go's case folding also takes the long s for an s.
        const name = key.toUpperCase().toLowerCase();
        if (name === 'helmcharts') visit(chartFolders(data, value), 'charthome', file, false);
        if (!NO_FILES.test(name)) visit(value, name, file, isInSecretGenerator || name === 'secretgenerator');
      }
    } else if (typeof data === 'string' && INLINE_FIELD.test(field) && isInline(data)) {
      // kustomize takes it for a path if it is no object.
      confine?.(folder, data, file);
      if (PLUGIN_FIELD.test(field)) visit(documentsIn({ path: file, text: data }), '', file, false);
    } else if (typeof data === 'string' && (BASE_FIELD.test(field) || FILE_FIELD.test(field))) {
      const written = field === 'files' ? data.replace(/^[^=]*=/, '') : data.replace(LOCAL_GIT_URL, '/');
      confine?.(folder, written, file);
      const path = resolve(folder, written);
      references.push({ field, written, path, file, isInSecretGenerator });
      // A plugin's configuration names files too, from the kustomization's folder.
      if (PLUGIN_FIELD.test(field) && isFile(path) && !seen.has(path) && seen.add(path))
        visit(documentsIn(readTextFile(path)), '', fromHere(path), false);
    }
  };

  const documents = attempt(() =>
    files.flatMap((file) => {
      const parsed = documentsIn(readTextFile(file));
      visit(parsed, '', file, false);
      return parsed;
    }),
  );
  const bases = references
    .filter(({ field, path }) => BASE_FIELD.test(field) && isFolder(path))
    .map(({ path }) => realLocation(path));
  if (documents instanceof Failure) return { files, references, bases, unreadable: documents };
  const isComponent = documents.some((data) => textAt(data, ['kind']) === 'Component');
  return { files, references, bases, isComponent };
}

/** A kustomization and each local one that it includes, however indirectly, taken as one. */
export interface Overlay extends Pick<Kustomization, 'references' | 'unreadable'> {
  /** Its own, and then those of its bases, with symbolic links resolved. */
  readonly folders: readonly string[];
  /** The kustomizations, and each path that they name, even a folder. */
  readonly files: readonly string[];
  readonly charts: readonly string[];
}

export function readOverlay(folder: string, read: (folder: string) => Kustomization): Overlay {
  const all: Kustomization[] = [];
  const folders = new Set([realLocation(folder)]);
  for (const next of folders) {
    const kustomization = read(next);
    all.push(kustomization);
    for (const base of kustomization.bases) folders.add(base);
  }
  const references = all.flatMap((each) => each.references);
  return {
    folders: [...folders],
    references,
    files: [...all.flatMap(({ files }) => files), ...references.map(({ path }) => path)],
    charts: references.filter(({ field }) => field === 'charthome').map(({ path }) => path),
    unreadable: all.find(({ unreadable }) => unreadable)?.unreadable,
  };
}

function refuseBinary({ path, text }: TextFile): void {
  if (!BINARY_TAG.test(text)) return;
  const cause = "a !!binary value could be a path, and kpark can't check where it leads";
  fail('unsafe-path', cause, 'Write the value as plain text.', { file: path });
}

function chartFolders(kustomization: Data, charts: Data): string[] {
  const home = textAt(kustomization, ['helmGlobals', 'chartHome']) ?? DEFAULT_CHART_HOME;
  return (isList(charts) ? charts : []).map((chart) => join(home, textAt(chart, ['name']) ?? ''));
}

function isInline(text: string): boolean {
  return /\n|^\s*[{[]/.test(text);
}
