// A HelmRelease's Services exist only in the cluster, so its stop is a patch that never sees them.

import { ANNOTATION, LABEL, SERVING_GROUP } from '../../base/knative/names.js';
import { PATH, templateAnnotation } from '../../base/knative/service.js';
import { ANNOTATIONS, isType, LABELS, nameOf } from '../../base/kube/object.js';
import {
  type Data,
  type DataMap,
  isMap,
  isPresent,
  listAt,
  mapAt,
  sameData,
  textAt,
  withValue,
} from '../../base/values.js';
import type { Settings, Wake } from '../../state/types.js';
import { toYaml } from '../../yaml/write.js';
import type { AppKind } from '../kind.js';
import { withWishLabels } from '../knative-service/labels.js';
import {
  AWAY_FROM_HPA,
  EVERY_STOP,
  FEWER_WARM_PODS,
  infiniteTarget,
  NO_RETENTION,
  SEAL,
} from '../knative-service/stop-rules.js';
import { applyRules, ledgerOf, undoRules } from '../ledger.js';
import { isOpenStop, OPEN_SCOPE } from '../open-stop.js';
import { shapeErrors } from '../shape.js';
import type { StopRule } from '../stop-rule.js';
import { ADVICE, CHECKS } from './checks.js';

export const GROUP = 'helm.toolkit.fluxcd.io';
export const POST_RENDERERS = ['spec', 'postRenderers'] as const;
const PATCHES = ['kustomize', 'patches'] as const;
const SLOT = 'helm.post-renderer';
const OPEN_SLOT = `${OPEN_SCOPE}.post-renderer`;

/** kpark's post-renderer comes last, so that none of the user's own undoes the stop. */
const ADD_POST_RENDERER: StopRule = {
  slots: [SLOT, OPEN_SLOT],
  apply(helmRelease, wish) {
    const patch = {
      target: { group: SERVING_GROUP, kind: 'Service' },
      patch: toYaml(stopPatch(helmRelease, wish)).trimEnd(),
    };
    const all = [...listAt(helmRelease, POST_RENDERERS), { kustomize: { patches: [patch] } }];
    const slot = isOpenStop(wish) ? OPEN_SLOT : SLOT;
    return { object: withValue(helmRelease, POST_RENDERERS, all), added: [slot] };
  },
  undo(helmRelease) {
    const all = listAt(helmRelease, POST_RENDERERS);
    const index = all.findLastIndex(ownPatchIn);
    const own = all[index];
    if (!isMap(own)) return helmRelease;
    return withValue(helmRelease, POST_RENDERERS, all.toSpliced(index, 1, ...addedByUser(own)));
  },
};

const LEDGER = ledgerOf([ADD_POST_RENDERER], POST_RENDERERS, ['spec']);

export const HELM_RELEASE: AppKind = {
  name: 'HelmRelease',
  noun: 'HelmRelease',
  covers: isType(GROUP, 'HelmRelease'),
  mention: GROUP,
  ledger: LEDGER,
  restore: (helmRelease) => undoRules(LEDGER, helmRelease),
  settingsOf(helmRelease) {
    const patch = listAt(helmRelease, POST_RENDERERS).map(ownPatchIn).findLast(Boolean);
    if (!patch) return { state: 'running' };
    const keep = /keep-revisions: "(\d+)"/.exec(patch)?.[1];
    const revisions = { keep: keep === undefined ? undefined : Number(keep) };
    return { state: 'stopped', wake: wakeUnder(patch), revisions };
  },
  grant: (source, wish) => (wish.state === 'stopped' ? applyRules(LEDGER, source, wish) : source),
  chartPathOf(helmRelease) {
    const chart = mapAt(helmRelease, ['spec', 'chart', 'spec']);
    return textAt(chart, ['sourceRef', 'kind']) === 'GitRepository' ? textAt(chart, ['chart']) : undefined;
  },
  whyNoWake({ chart = [] }) {
    const obstacle = chart.map(infiniteTarget).find(isPresent);
    return obstacle && { ...obstacle, cause: `a Service with ${obstacle.cause}`, path: ['spec', 'chart'] };
  },
  needsZeroInitialScale: ({ state, wake }) => state === 'stopped' && wake !== 'anyone',
  editObstacles: (manifest) =>
    shapeErrors(manifest, ['a map', [LABELS, ANNOTATIONS, ['spec']]], ['a list', [POST_RENDERERS]]),
  checks: CHECKS,
  advice: ADVICE,
};

/** The patch can't read a Service, so it sets every value that any might need, in the spelling that Knative prefers. */
function stopPatch(helmRelease: DataMap, wish: Settings): DataMap {
  const isSealed = wish.wake === 'never';
  const header = { apiVersion: `${SERVING_GROUP}/v1`, kind: 'Service', metadata: { name: 'any' } };
  const stopped = [
    ...(isOpenStop(wish) ? [FEWER_WARM_PODS, NO_RETENTION] : EVERY_STOP),
    ...AWAY_FROM_HPA,
    // Knative refuses a changed template under an unchanged name, and the patch can't derive another.
    { paths: [PATH.templateName], value: null },
    { paths: [templateAnnotation(ANNOTATION.stoppedWith)], value: nameOf(helmRelease) },
    ...(isSealed ? SEAL : []),
  ].reduce<DataMap>((patch, { paths: [path = []], value }) => withValue(patch, path, value), header);
  return withWishLabels(stopped, { ...wish, domainMappings: isSealed ? 'keep' : wish.domainMappings });
}

function wakeUnder(patch: string): Wake {
  if (!patch.includes(`${LABEL.stopped}: `)) return 'anyone';
  return patch.includes(`${ANNOTATION.target}: `) ? 'never' : 'in-cluster';
}

function ownPatchIn(postRenderer: Data): string | undefined {
  return textAt(listAt(postRenderer, PATCHES).find(isOwnPatch), ['patch']);
}

function isOwnPatch(patch: Data): boolean {
  return textAt(patch, ['patch'])?.includes(`${ANNOTATION.stoppedWith}: `) ?? false;
}

/** kpark's post-renderer without its patch, if someone has put anything else there since. */
function addedByUser(postRenderer: DataMap): DataMap[] {
  const patches = listAt(postRenderer, PATCHES).filter((patch) => !isOwnPatch(patch));
  const rest = withValue(postRenderer, PATCHES, patches.length > 0 ? patches : undefined);
  return sameData(rest, { kustomize: {} }) ? [] : [rest];
}
