// What a render does about the autoscaler flag where no object of its input can set the flag.
import { type Diagnostic, warning } from '../base/diagnostics/diagnostic.js';
import { CONFIG_AUTOSCALER, SERVING_NAMESPACE, SETTING } from '../base/knative/names.js';
import { type DataMap, mapAt } from '../base/values.js';
import { AUTOSCALER_SETTINGS, allowZeroInitialScale, settingsPath } from '../kinds/autoscaler-settings.js';
import type { AppDecision } from '../kinds/kind.js';
import type { RenderedFile } from '../manifests/write.js';
import type { DesiredState } from '../state/types.js';
import { toYaml } from '../yaml/write.js';
import type { Inventory } from './scan.js';

const AUTOSCALER_FILE = 'kpark-config-autoscaler.yaml';
const SET_IT_ONCE =
  'Run "kpark setup autoscaler --apply" once, then put "autoscaler: external" in the state file.';

// The object is Knative's, so neither tool may prune it.
const SHARED_OWNERSHIP = {
  'argocd.argoproj.io/sync-wave': '-1',
  'argocd.argoproj.io/sync-options':
    'ServerSideApply=true,ClientSideApplyMigration=false,Prune=false,Delete=false',
  'kustomize.toolkit.fluxcd.io/ssa': 'Merge',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
};

export function holdsAutoscalerSettings({ followers }: Inventory): boolean {
  return followers.some(({ kind }) => AUTOSCALER_SETTINGS.includes(kind));
}

export function autoscalerSettingsIn({ followers }: Inventory): DataMap {
  const holders = followers.filter(({ kind }) => AUTOSCALER_SETTINGS.includes(kind));
  return Object.assign({}, ...holders.map(({ manifest: { data } }) => mapAt(data, settingsPath(data))));
}

export function autoscalerWarnings(
  inventory: Inventory,
  state: DesiredState,
  decisions: readonly AppDecision[],
): Diagnostic[] {
  if (state.autoscaler === 'external' || holdsAutoscalerSettings(inventory)) return [];
  if (state.autoscaler === 'emit') {
    const cause = `applying this partial ${CONFIG_AUTOSCALER} can wipe every other key and label of Knative's own, even server-side`;
    return [warning('partial-autoscaler', cause, SET_IT_ONCE, { file: AUTOSCALER_FILE })];
  }
  const app = decisions.find(
    ({ kind, app }) => app.settings && kind.needsZeroInitialScale?.(app.settings),
  )?.app;
  if (!app) return [];
  const cause = `Knative refuses "${app.name}" unless ${SETTING.allowZeroInitialScale} is on, and the input doesn't set it`;
  return [warning('autoscaler-flag-missing', cause, SET_IT_ONCE, app.place)];
}

export function addedFiles(inventory: Inventory, state: DesiredState): RenderedFile[] {
  if (state.autoscaler !== 'emit' || holdsAutoscalerSettings(inventory)) return [];
  const metadata = { name: CONFIG_AUTOSCALER, namespace: SERVING_NAMESPACE, annotations: SHARED_OWNERSHIP };
  const heading = "# Only a part of Knative's own ConfigMap. Applying it can wipe the other keys.\n";
  const text = heading + toYaml(allowZeroInitialScale({ apiVersion: 'v1', kind: 'ConfigMap', metadata }));
  const before = { path: AUTOSCALER_FILE, text: '', firstLine: 1 };
  return [{ path: AUTOSCALER_FILE, text, isEmitted: true, pieces: [{ before, after: text }] }];
}
