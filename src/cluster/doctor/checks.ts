// The checks that need no request of their own: Knative's settings, and a state file's ticks.
import { formatPlace } from '../../base/diagnostics/format.js';
import {
  ANNOTATION,
  CONFIG_AUTOSCALER,
  CONFIG_NETWORK,
  HPA_CLASS,
  KPA_CLASS,
  readFlag,
  SETTING,
  SPELLINGS,
} from '../../base/knative/names.js';
import { type DataMap, mapAt, textAt } from '../../base/values.js';
import { overdueTicks } from '../../state/calendar/due.js';
import type { Instant } from '../../state/calendar/time.js';
import type { DesiredState } from '../../state/types.js';
import { hasFlagOn, installsHere, operatorLag } from './operator.js';

/** One of `doctor`'s findings. */
export interface DoctorCheck {
  readonly name: string;
  readonly result: 'ok' | 'warning' | 'failed' | 'unknown';
  readonly message: string;
  readonly fix?: string;
}

export type CheckResult = Omit<DoctorCheck, 'name'>;

/** A ConfigMap's `data`, or why it couldn't be read. */
export type ConfigReading = { readonly data: DataMap } | Pick<DoctorCheck, 'message' | 'fix'>;

const SET_THE_FLAG =
  'Run "kpark setup autoscaler --apply", or set the key in the source that installs Knative.';

type ConfigMapName = typeof CONFIG_AUTOSCALER | typeof CONFIG_NETWORK;
type Judge = (value: string | undefined, settings: DataMap) => CheckResult;

/** Whether Knative's cluster-wide settings let a stop be admitted, and hold. */
export function checkSettings(
  configMaps: Readonly<Record<ConfigMapName, ConfigReading>>,
  installation?: DataMap,
): DoctorCheck[] {
  const check = (configMap: ConfigMapName, name: string, judge: Judge): DoctorCheck => {
    const settings = configMaps[configMap];
    if (!('data' in settings)) return { name, result: 'unknown', ...settings };
    return { name, ...judge(textAt(settings.data, [name]), settings.data) };
  };
  return [
    check(CONFIG_AUTOSCALER, SETTING.allowZeroInitialScale, (value) => zeroInitialScale(value, installation)),
    check(CONFIG_AUTOSCALER, SETTING.enableScaleToZero, scaleToZero),
    check(CONFIG_AUTOSCALER, SETTING.podAutoscalerClass, autoscalerClass),
    check(CONFIG_NETWORK, SETTING.rolloutDuration, rolloutDuration),
  ];
}

export function checkSavedSettings(objects: readonly DataMap[], namespace: string): DoctorCheck[] {
  const local = objects.filter((object) => textAt(object, ['metadata', 'namespace']) === namespace);
  const configMaps = local.filter(({ kind }) => kind === 'ConfigMap');
  const settingsOf = (name: string): ConfigReading => {
    const configMap = configMaps.find((object) => textAt(object, ['metadata', 'name']) === name);
    if (configMap) return { data: mapAt(configMap, ['data']) };
    const fix = `Save it with "kubectl get configmaps -n ${namespace} -o json".`;
    return { message: `the list has no ConfigMap ${namespace}/${name}`, fix };
  };
  return checkSettings(
    { [CONFIG_AUTOSCALER]: settingsOf(CONFIG_AUTOSCALER), [CONFIG_NETWORK]: settingsOf(CONFIG_NETWORK) },
    local.filter(({ kind }) => kind === 'KnativeServing').find(installsHere),
  );
}

export function checkTicks(state: DesiredState, now: Instant): DoctorCheck[] {
  const overdue = overdueTicks(state, now);
  if (overdue.length === 0) return [{ name: 'tick', result: 'ok', message: 'none is overdue' }];
  return overdue.map((finding) => ({
    name: 'tick',
    result: 'warning',
    message: `${formatPlace(finding)}: ${finding.message}`,
    fix: finding.hint,
  }));
}

/** What to do about a flag that is off. `installation` is the cluster's KnativeServing, if it has one. */
export function flagFix(installation: DataMap | undefined): string {
  return installation && hasFlagOn(installation) ? operatorLag(installation).fix : SET_THE_FLAG;
}

function zeroInitialScale(value = 'false', installation?: DataMap): CheckResult {
  if (readFlag(value)) return { result: 'ok', message: 'on' };
  const lag = installation && hasFlagOn(installation) ? `: ${operatorLag(installation).message}` : '';
  return {
    result: 'failed',
    message: `off, so Knative refuses every stop but one with wake: anyone${lag}`,
    fix: flagFix(installation),
  };
}

function scaleToZero(value = 'true'): CheckResult {
  if (readFlag(value)) return { result: 'ok', message: 'on' };
  return {
    result: 'failed',
    message: 'off, so a stopped app keeps a pod',
    fix: `Set ${SETTING.enableScaleToZero}: "true" in ${CONFIG_AUTOSCALER}, in the source that installs Knative.`,
  };
}

function autoscalerClass(value = KPA_CLASS): CheckResult {
  if (value === KPA_CLASS) return { result: 'ok', message: value };
  const effect = value === HPA_CLASS ? 'keeps a pod' : 'may keep a pod';
  return {
    result: value === HPA_CLASS ? 'failed' : 'warning',
    message: `${value}, so a stopped app that names no class ${effect}`,
    fix: `Make ${KPA_CLASS} the default, or give each app's template its own ${ANNOTATION.class}.`,
  };
}

function rolloutDuration(written: string | undefined, settings: DataMap): CheckResult {
  const value = written ?? textAt(settings, [SETTING.legacyRolloutDuration]);
  if (!(Number(value) > 0)) return { result: 'ok', message: 'none' };
  return {
    result: 'warning',
    message: `${value} s, for which a stopped app's old pods keep serving, and callers get 504 after a start from "wake: never"`,
    fix: `Give each Service its own ${SPELLINGS.rolloutDuration[0]}; a stop then shortens it to 1s. For an app with "wake: never", make it "1s".`,
  };
}
