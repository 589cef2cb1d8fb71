// A folder may hold YAML that is no manifest. A fault in such a file fails a render, but no command that only looks.
import { basename, dirname } from 'node:path';
import { type Diagnostic, isError } from '../base/diagnostics/diagnostic.js';
import { fromHere } from '../disk/paths.js';
import { hasChartFile } from '../disk/read/folder-marks.js';
import type { Input } from '../disk/read/inputs.js';
import { STATE_FILE } from '../disk/read/state-file.js';
import { type Inventory, scan } from '../render/scan.js';
import { mentionsApp } from './discover/mentions.js';
import { projectFolders } from './discover/state-choice.js';
import type { Target } from './target.js';

/** A stray is a faulty file that the user didn't name, and that mentions no app. The inventory leaves it out. */
export function scanFolder(
  inputs: readonly Input[],
  { paths }: Target,
): { inventory: Inventory; strayErrors: Diagnostic[] } {
  const whole = scan(inputs);
  if (!whole.diagnostics.some(isError)) return { inventory: whole, strayErrors: [] };
  const faulty = new Set(whole.diagnostics.filter(isError).map(({ file }) => file));
  const unnamed = inputs.filter(
    ({ origin, path }) => origin === 'file' && faulty.has(path) && !paths.includes(path),
  );
  const isIn = (files: readonly Input[], { file }: Diagnostic): boolean =>
    files.some(({ path }) => path === file);
  const strays = unnamed.filter(({ text }) => !mentionsApp(text));
  // Leaving out a file with an app in it would get the app pruned.
  const diagnostics = whole.diagnostics.map((found) =>
    isIn(found.code === 'bad-yaml' ? strays : unnamed, found) ? withHintToExclude(found) : found,
  );
  const inventory = strays.length > 0 ? scan(inputs.filter((input) => !strays.includes(input))) : whole;
  return {
    inventory: { ...inventory, diagnostics: diagnostics.filter((found) => !isIn(strays, found)) },
    strayErrors: diagnostics.filter((found) => isIn(strays, found)),
  };
}

function withHintToExclude(found: Diagnostic): Diagnostic {
  const { file = '', code } = found;
  if (!isError(found) || basename(file) === STATE_FILE) return found;
  const isTemplate = code === 'helm-template';
  const chart = isTemplate ? projectFolders(dirname(file)).find(hasChartFile) : undefined;
  const first = isTemplate ? 'Add -R, which builds each chart with Helm.' : found.hint;
  const excluded = chart ? fromHere(chart) : file;
  return {
    ...found,
    hint: `${first} If it is no input, add --exclude ${excluded}, or list it in spec.source.exclude.`,
  };
}
