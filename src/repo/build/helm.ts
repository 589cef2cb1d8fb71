import { basename, resolve } from 'node:path';
import { attempt, fail } from '../../base/diagnostics/diagnostic.js';
import { sameData } from '../../base/values.js';
import { runProgram } from '../../disk/run-program.js';
import { parseAll } from '../../yaml/parse/parse.js';
import { builderMessage } from './message.js';

export interface ChartBuild {
  readonly folder: string;
  readonly helmRelease: string;
  /** Whether nobody stated the Helm release's name. */
  readonly isHelmReleaseGuessed?: boolean;
  readonly values: readonly string[];
  readonly namespace: string;
  readonly apiVersions?: readonly string[] | undefined;
  readonly kubeVersion?: string | undefined;
  /** The host's own flags. None comes from a state file. */
  readonly flags?: readonly string[] | undefined;
}

const HELM_RELEASE_NAME = /^[a-z\d](?:[a-z\d.-]{0,51}[a-z\d])?$/;

/** The target's folder, which is what an ApplicationSet most often names its Applications after. */
export function defaultHelmRelease(folder: string): string {
  const name = basename(resolve(folder));
  return HELM_RELEASE_NAME.test(name) ? name : 'release-name';
}

export async function buildChart(build: ChartBuild): Promise<string> {
  const { folder: chart, helmRelease, values, namespace, apiVersions = [], kubeVersion, flags = [] } = build;
  const ran = await runProgram('helm', [
    'template',
    '--include-crds',
    '--skip-tests',
    ...flags,
    ...(kubeVersion ? [`--kube-version=${kubeVersion}`] : []),
    ...(apiVersions.length > 0 ? [`--api-versions=${apiVersions.join(',')}`] : []),
    `--namespace=${namespace}`,
    // Helm reads this flag as a line of CSV, so a comma in a path would name a second file.
    ...values.map((file) => `--values="${resolve(file).replaceAll('"', '""')}"`),
    '--',
    helmRelease,
    // An absolute path can't be taken for a chart in a repository.
    resolve(chart),
  ]);
  if (ran.outcome === 'done')
    return ran.stdout
      .split(/^(?=---\n# Source: )/m)
      .map(trimmedAsByHelm3)
      .join('');
  if (ran.outcome === 'not-installed') {
    const fix = 'Install it, or leave the chart out with --exclude.';
    fail('helm-failed', 'this is a Helm chart, but helm is not on PATH', fix, { file: chart });
  }
  const fix = ran.said.includes('missing in charts/')
    ? `Run "helm dependency build ${chart}". kpark downloads nothing, so for Argo CD commit what that fetches.`
    : "Correct what it reports. spec.source.helm in the state file gives the release, its values and the cluster's version.";
  return fail('helm-failed', `helm template failed: ${builderMessage(ran.said, true)}`, fix, { file: chart });
}

/**
 * Helm 3 drops the blank space at the end of a template, and Helm 4 keeps it, so a committed output would change with
 * the version. Neither trims a file in crds/. Space that is data, as at the end of a `|+` scalar, stays.
 */
function trimmedAsByHelm3(document: string): string {
  const trimmed = `${document.trimEnd()}\n`;
  if (trimmed === document || !/^---\n# Source: .*\/templates\//.test(document)) return document;
  const isSame = attempt(() =>
    sameData(parseAll({ path: '', text: document }), parseAll({ path: '', text: trimmed })),
  );
  return isSame === true ? trimmed : document;
}
