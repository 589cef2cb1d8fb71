// The settings with which Flux drops a stop or a start, often while it reports the HelmRelease as Ready.

import { warning } from '../../base/diagnostics/diagnostic.js';
import { mapAt, textAt, valueAt } from '../../base/values.js';
import { wishFor } from '../../state/rules/wish.js';
import type { AppDecision, Check } from '../kind.js';

const UPGRADE = ['spec', 'upgrade'] as const;
const REMEDIATION = [...UPGRADE, 'remediation'] as const;
const TARGET_NAMESPACE = ['spec', 'targetNamespace'] as const;

export const SCALE_IT_DOWN =
  "Scale it down in the release's values. To uninstall it, with all that it holds, make it absent.";

export const CHECKS: readonly Check<AppDecision>[] = [
  whileStopped(function suspended({ manifest, source, app }) {
    if (valueAt(source, ['spec', 'suspend']) !== true) return [];
    const cause = `Flux applies no stop to "${app.name}" while it is suspended`;
    return [warning('stop-ignored', cause, 'Remove "suspend".', manifest.placeOf(['spec', 'suspend']))];
  }),

  whileStopped(function nothingToStop({ manifest, source, chart, app }) {
    // Values from the cluster may turn a Service on.
    if (!chart || app.addresses.length > 0 || valueAt(source, ['spec', 'valuesFrom'])) return [];
    const cause = `the chart of "${app.name}" has no Knative Service, so its stop stops nothing`;
    return [warning('nothing-to-stop', cause, SCALE_IT_DOWN, manifest.place)];
  }),

  function missedByNamespace({ manifest, source, app, state }) {
    const namespace = textAt(source, TARGET_NAMESPACE);
    if (namespace === undefined || app.wish?.state !== undefined || app.wish?.schedule) return [];
    const wish = wishFor(state, { ...app, namespace });
    if (!wish?.schedule && (wish?.state ?? 'running') === 'running') return [];
    const cause = `a rule for the namespace "${namespace}" misses "${app.name}", since that is only its targetNamespace`;
    const fix = `Give it a rule with its own namespace, "${app.namespace}". To leave it running, say "state: running" there.`;
    return [warning('release-left-running', cause, fix, manifest.placeOf(TARGET_NAMESPACE))];
  },
];

export const ADVICE: readonly Check<AppDecision>[] = [
  whileStopped(function oldApi({ manifest, app }) {
    if (!/\/v2beta\d$/.test(manifest.type.apiVersion ?? '')) return [];
    const cause = `"${app.name}" has the API version of an old Flux, and Flux 2.2 ignores a stop or a start`;
    const fix = 'Use Flux 2.3 or later, and helm.toolkit.fluxcd.io/v2.';
    return [warning('obsolete-api', cause, fix, manifest.placeOf(['apiVersion']))];
  }),

  whileStopped(function remediates({ manifest, source, app }) {
    const { retries, remediateLastFailure, strategy } = mapAt(source, REMEDIATION);
    const retriesInstead = textAt(source, [...UPGRADE, 'strategy', 'name']) === 'RetryOnFailure';
    if (retriesInstead || !(retries || remediateLastFailure)) return [];
    const remedy =
      strategy === 'uninstall'
        ? 'uninstalls the whole release'
        : 'rolls it back, reports Ready, and never tries again';
    const cause = `if a stop or a start of "${app.name}" times out or fails a test, Flux ${remedy}`;
    const fix = 'Set spec.upgrade.strategy.name to RetryOnFailure, which needs Flux 2.7.';
    return [warning('release-rolls-back', cause, fix, manifest.placeOf(REMEDIATION))];
  }),

  whileStopped(function appliesOnClient({ manifest, source, app }) {
    const ofUpgrade = [...UPGRADE, 'serverSideApply'];
    const ofInstall = ['spec', 'install', 'serverSideApply'];
    const mode = textAt(source, ofUpgrade) ?? 'auto';
    if (mode === 'auto' ? valueAt(source, ofInstall) !== false : mode !== 'disabled') return [];
    const cause = `"${app.name}" is applied client-side, so after a stop whose upgrade fails, a start leaves it stopped`;
    const fix = 'Set spec.upgrade.serverSideApply to "enabled".';
    const place = manifest.placeOf(mode === 'auto' ? ofInstall : ofUpgrade);
    return [warning('release-stays-stopped', cause, fix, place)];
  }),
];

function whileStopped(check: Check<AppDecision>): Check<AppDecision> {
  return (decision) => (decision.app.settings?.state === 'stopped' ? check(decision) : []);
}
