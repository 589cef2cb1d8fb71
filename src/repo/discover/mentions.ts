// A quick look at whether a folder could give an app, so that a search builds only what it must.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isTooLarge, roughText } from '../../disk/read/text-file.js';
import { ALL_APP_KINDS } from '../../kinds/all.js';
import { STATE_KIND } from '../../state/file/parse.js';
import { hasDependencies, templatesOf } from '../build/chart.js';
import type { Overlay } from '../build/kustomization.js';

const STATE_TYPE = new RegExp(`\\bkind\\W+${STATE_KIND}\\b`);

export function mentionsApp(text: string): boolean {
  return ALL_APP_KINDS.some(({ mention }) => text.includes(mention));
}

export function fileMentionsApp(path: string): boolean {
  return mentionsApp(roughText(path));
}

/** Neither a typo in one of the two fields nor a file's size may make a target vanish. */
export function mayBeManifest(path: string): boolean {
  const text = roughText(path);
  const isStateFile = STATE_TYPE.test(text) && !mentionsApp(text);
  if (text === '' || isStateFile) return isTooLarge(path);
  return /^(?:apiVersion|kind)\b/im.test(text) || (/apiVersion/i.test(text) && /kind/i.test(text));
}

export function chartMayGiveApps(chart: string): boolean {
  return hasDependencies(chart) || [join(chart, 'values.yaml'), ...templatesOf(chart)].some(fileMentionsApp);
}

/** What is remote or missing could hold anything. */
export function overlayMayGiveApps({ files, charts, unreadable }: Overlay): boolean {
  if (unreadable) return true;
  return files.some((path) => !existsSync(path) || fileMentionsApp(path)) || charts.some(chartMayGiveApps);
}
