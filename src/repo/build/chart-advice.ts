import { type Diagnostic, warning } from '../../base/diagnostics/diagnostic.js';
import { fromHere } from '../../disk/paths.js';
import { roughText } from '../../disk/read/text-file.js';
import { mentionsApp } from '../discover/mentions.js';
import { templatesOf } from './chart.js';
import type { ChartBuild } from './helm.js';

const ASKS_FOR_APIS = /\.Capabilities\.APIVersions\b/;
const ASKS_FOR_VERSION = /\.Capabilities\.KubeVersion\b/;

export function chartAdvice(chart: ChartBuild, stateFile: string): Diagnostic[] {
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
