// The checks that need no request of their own: Knative's settings, and a state file's ticks.
import { formatPlace } from '../../base/diagnostics/wording.js';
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
import { nameOf } from '../../base/kube/object.js';
import { type DataMap, mapAt, textAt } from '../../base/values.js';
import { overdueTicks } from '../../state/calendar/due.js';
import type { Instant } from '../../state/calendar/time.js';
import type { DesiredState } from '../../state/types.js';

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

type Judge = (value: string | undefined, settings: DataMap) => CheckResult;

/** Whether Knative's cluster-wide settings let a stop be admitted, and hold. */
export function checkSettings(autoscaler: ConfigReading, network: ConfigReading): DoctorCheck[] {
  const check = (settings: ConfigReading, name: string, judge: Judge): DoctorCheck => {
    if (!('data' in settings)) return { name, result: 'unknown', ...settings };
    return { name, ...judge(textAt(settings.data, [name]), settings.data) };
  };
  return [
    check(autoscaler, SETTING.allowZeroInitialScale, zeroInitialScale),
    check(autoscaler, SETTING.enableScaleToZero, scaleToZero),
    check(autoscaler, SETTING.podAutoscalerClass, autoscalerClass),
    check(network, SETTING.rolloutDuration, rolloutDuration),
  ];
}

export function checkSavedSettings(objects: readonly DataMap[], namespace: string): DoctorCheck[] {
  const local = objects.filter((object) => textAt(object, ['metadata', 'namespace']) === namespace);
  const settingsOf = (name: string): ConfigReading => {
    const configMap = local.find((object) => object.kind === 'ConfigMap' && nameOf(object) === name);
    if (configMap) return { data: mapAt(configMap, ['data']) };
    const fix = `Save it with "kubectl get configmaps -n ${namespace} -o json".`;
    return { message: `the list has no ConfigMap ${namespace}/${name}`, fix };
  };
  return checkSettings(settingsOf(CONFIG_AUTOSCALER), settingsOf(CONFIG_NETWORK));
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

function zeroInitialScale(value = 'false'): CheckResult {
  if (readFlag(value)) return { result: 'ok', message: 'on' };
  return {
    result: 'failed',
    message: 'off, so Knative refuses every stop but one with wake: anyone',
    fix: 'Run "kpark setup autoscaler --apply", or set the key in the source that installs Knative.',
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
