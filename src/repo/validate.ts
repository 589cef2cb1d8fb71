import { type Diagnostic, distinct, warning } from '../base/diagnostics/diagnostic.js';
import { fromHere, isInside } from '../disk/paths.js';
import { roughText } from '../disk/read/text-file.js';
import { validate } from '../render/validate/validate.js';
import { unfitSettings } from './adoption.js';
import { templatesOf } from './build/chart.js';
import type { ChartBuild } from './build/helm.js';
import { mentionsApp } from './discover/mentions.js';
import { judgeAll } from './judge-all.js';
import { refusalsOfRenders } from './render/rehearse.js';
import type { Repository } from './repository.js';
import { unseenByAppliers, unseenByOverlays } from './unseen.js';
import { isSound, type SoundVerdict, stateOf, withoutEmptiness } from './verdict.js';

const ASKS_FOR_APIS = /\.Capabilities\.APIVersions\b/;
const ASKS_FOR_VERSION = /\.Capabilities\.KubeVersion\b/;

export async function validateAll(repository: Repository, isRecursive = false): Promise<Diagnostic[]> {
  const { verdicts, diagnostics } = await judgeAll(repository, isRecursive);
  const advice = await Promise.all(verdicts.filter(isSound).map((each) => adviceOn(each, repository)));
  const isAskedFor = (folder: string): boolean => repository.roots().some((root) => isInside(root, folder));
  const ofSearch = isRecursive ? await refusalsOfRenders(repository, isAskedFor) : [];
  return distinct([...diagnostics, ...advice.flat(), ...ofSearch]);
}

async function adviceOn({ contents, target }: SoundVerdict, repository: Repository): Promise<Diagnostic[]> {
  const { inventory, namespace, chart } = contents;
  // With --state, the user has said which file is meant.
  const isFound = target.stateFile.found !== 'named';
  return [
    ...(isFound && target.shape === 'given' ? unseenByOverlays(repository, contents) : []),
    ...(isFound ? await unseenByAppliers(repository, contents) : []),
    ...(await unfitSettings(repository, contents)),
    ...withoutEmptiness(validate(inventory, stateOf(contents), { namespace }), contents),
    ...(chart ? chartAdvice(chart, target.stateFile.path) : []),
  ];
}

function chartAdvice(chart: ChartBuild, stateFile: string): Diagnostic[] {
  const templates = templatesOf(chart.folder).map((path) => ({ path, text: roughText(path) }));
  const asking = templates.find(
    ({ text }) =>
      (!chart.apiVersions && ASKS_FOR_APIS.test(text)) ||
      (!chart.kubeVersion && ASKS_FOR_VERSION.test(text) && mentionsApp(text)),
  );
  if (!asking) return [];
  const cause =
    'this template asks what the cluster has, and Helm builds it without one, so objects may be left out';
  const fix = `State it in ${stateFile}, as spec.source.helm.apiVersions and kubeVersion.`;
  return [warning('chart-needs-apis', cause, fix, { file: fromHere(asking.path) })];
}
