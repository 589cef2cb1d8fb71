// Builds the charts that a target's HelmReleases take from this repository, as Flux would.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { asValue, type Diagnostic, Failure, warning } from '../base/diagnostics/diagnostic.js';
import { nameOf, namespaceOf } from '../base/kube/object.js';
import { type DataMap, listAt, mapAt, textAt, valueAt } from '../base/values.js';
import { gitRoot } from '../disk/git.js';
import { fromHere, isInside, realLocation } from '../disk/paths.js';
import { hasChartFile } from '../disk/read/folder-marks.js';
import { roughText } from '../disk/read/text-file.js';
import { pathsIn } from '../disk/read/walk.js';
import { type Charts, chartKeyOf, namespaceIn, outlineOf } from '../render/charts.js';
import { type Inventory, scan } from '../render/scan.js';
import { toYaml } from '../yaml/write.js';
import { hasDependencies } from './build/chart.js';
import { buildChart } from './build/helm.js';
import type { Readings } from './readings.js';

/**
 * A chart that fails to build stays unseen. That is worth a warning, unless it may only lack what Flux fetches: its
 * dependencies, or values from the cluster.
 */
export async function readHelmReleaseCharts(
  { apps }: Inventory,
  folder: string,
  readings: Readings,
): Promise<{ charts: Charts; warnings: Diagnostic[] }> {
  const charts = new Map<string, DataMap[]>();
  const warnings: Diagnostic[] = [];
  for (const { kind, manifest } of apps) {
    const helmRelease = manifest.data;
    const path = kind.chartPathOf?.(helmRelease);
    if (path === undefined) continue;
    const top = realLocation(gitRoot(folder) ?? '.');
    const files = [path, ...listAt(helmRelease, ['spec', 'chart', 'spec', 'valuesFiles']).map(String)];
    const [chart = top, ...values] = files.map((file) => realLocation(join(top, file)));
    if (![chart, ...values].every((each) => isInside(top, each)) || !hasChartFile(chart)) continue;

    const run = (): Promise<string> => build(helmRelease, chart, values);
    const built = await readings.build([chart, helmRelease], run).catch(asValue);
    if (!(built instanceof Failure))
      charts.set(chartKeyOf(helmRelease), outlineOf(scan([{ path, text: built }])));
    else if (!hasDependencies(chart) && !valueAt(helmRelease, ['spec', 'valuesFrom'])) {
      const cause = `kpark can't see what calls the Services of "${nameOf(helmRelease)}": ${built.message}`;
      const fix = 'Make "helm template" work on this chart, with the values of the HelmRelease.';
      warnings.push(warning('helm-failed', cause, fix, { file: fromHere(chart) }));
    }
  }
  return { charts: Object.fromEntries(charts), warnings };
}

async function build(helmRelease: DataMap, chart: string, valuesFiles: readonly string[]): Promise<string> {
  const values = toYaml(mapAt(helmRelease, ['spec', 'values']));
  // A chart that has nothing to do with Knative needs no Helm. Values can hold whole objects.
  const texts = [values, ...[...valuesFiles, ...pathsIn(chart)].map((file) => roughText(file))];
  if (!hasDependencies(chart) && !texts.some((text) => text.includes('knative.dev'))) return '';

  const prefix = namespaceIn(helmRelease);
  const scratch = mkdtempSync(join(tmpdir(), 'kpark-'));
  try {
    writeFileSync(join(scratch, 'values.yaml'), values);
    return await buildChart({
      folder: fromHere(chart),
      helmRelease:
        textAt(helmRelease, ['spec', 'releaseName']) ?? `${prefix ? `${prefix}-` : ''}${nameOf(helmRelease)}`,
      values: [...valuesFiles, join(scratch, 'values.yaml')],
      namespace: prefix ?? namespaceOf(helmRelease) ?? 'default',
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
