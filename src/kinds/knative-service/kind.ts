import { CLUSTER_LOCAL, LABEL, SERVING_GROUP } from '../../base/knative/names.js';
import { fillUrl, namesOfService } from '../../base/knative/references.js';
import { isPrivate, isStopped, numberAt, PATH, SCALE_PATHS, trafficOf } from '../../base/knative/service.js';
import { isType, label, nameOf } from '../../base/kube/object.js';
import { type DataMap, holds, mapAt, textAt, valueAt, withValue } from '../../base/values.js';
import type { Settings } from '../../state/types.js';
import type { AppKind } from '../kind.js';
import { applyRules, undoRules, withoutEmptied } from '../ledger.js';
import { isOpenStop, openStopRecordOf } from '../open-stop.js';
import { writtenBy } from '../stop-rule.js';
import { ADVICE } from './advice.js';
import { CHECKS, caveatsOf, editObstacles } from './checks.js';
import { withOriginalLabelsRecorded, withoutLabelChanges, withVisibility, withWishLabels } from './labels.js';
import { scaleOf, withoutScale, withScale } from './scale.js';
import { FEWER_WARM_PODS, infiniteTarget, SERVICE_LEDGER, wakeOf } from './stop-rules.js';
import { withStoppedName } from './stopped-name.js';
import { namesIn, templateHasAllTraffic } from './traffic.js';

export const KNATIVE_SERVICE: AppKind = {
  name: 'Service',
  noun: 'Knative Service',
  covers: isType(SERVING_GROUP, 'Service'),
  mention: SERVING_GROUP,
  ledger: SERVICE_LEDGER,
  restore: (service) =>
    undoRules(SERVICE_LEDGER, service, (started, record) =>
      withoutLabelChanges(record?.wrote ? withoutScale(started, record) : started),
    ),
  settingsOf,
  withDefaults,
  grant,
  namesOf: (service) => namesOfService(nameOf(service), namesIn(trafficOf(service), 'tag')),
  whyNoWake: ({ source }) => infiniteTarget(source),
  needsZeroInitialScale: ({ state = 'running', wake, scale }) =>
    (state === 'stopped' && wake !== 'anyone') || (state === 'running' && scale?.initial === 0),
  urlOf(source, app, { visibility }, urlTemplate) {
    const isInternal = visibility ? visibility === CLUSTER_LOCAL : isPrivate(source) && !isStopped(source);
    const pattern = isInternal ? 'http://{name}.{namespace}.svc.cluster.local' : urlTemplate;
    return pattern === undefined ? textAt(source, ['status', 'url']) : fillUrl(pattern, app);
  },
  caveatsOf,
  editObstacles,
  checks: CHECKS,
  advice: ADVICE,
};

function settingsOf(service: DataMap): Settings {
  const revisions = { keep: numberAt(service, [PATH.keepRevisions]) };
  if (isStopped(service)) {
    const domainMappings = holds(service, label(LABEL.domainMappings), 'keep') ? 'keep' : undefined;
    return { state: 'stopped', revisions, wake: wakeOf(service), domainMappings };
  }
  const visibility = isPrivate(service) ? CLUSTER_LOCAL : 'public';
  const scale = scaleOf(service);
  const record = openStopRecordOf(SERVICE_LEDGER, service);
  const isOpen = record && scale.min === Number(writtenBy(FEWER_WARM_PODS, record));
  if (!isOpen) return { state: 'running', revisions, visibility, scale };
  const warm = scale.min || undefined;
  return { state: 'stopped', revisions, wake: 'anyone', warm, visibility, scale: { max: scale.max } };
}

function withDefaults(source: DataMap, wish: Settings): Settings {
  if (wish.state !== 'stopped') return wish;
  // Flyte keeps no record of whether the app was public, so only a start may open it.
  if (isOpenStop(wish) && isStopped(source)) return { ...wish, wake: 'in-cluster' };
  // A stop sends all traffic to the template, so a request would run a canary, or a release that was rolled back.
  const isSealed = wish.wake ? wish.wake === 'never' : !templateHasAllTraffic(source);
  return isSealed ? { ...wish, wake: 'never', domainMappings: wish.domainMappings ?? 'keep' } : wish;
}

function grant(source: DataMap, wish: Settings): DataMap {
  const base = wish.state === 'running' && isStopped(source) ? withoutFlyteStop(source, wish) : source;
  const changed = withWishLabels(wish.state === 'stopped' ? stop(base, wish) : run(base, wish), wish);
  return changed === base ? base : withOriginalLabelsRecorded(withMetadataFirst(changed, base), base);
}

function stop(source: DataMap, wish: Settings): DataMap {
  const stopped = withStoppedName(applyRules(SERVICE_LEDGER, source, wish));
  // Whoever can't reach the running app mustn't be able to wake it.
  return isOpenStop(wish) ? withVisibility(stopped, wish.visibility) : stopped;
}

function run(source: DataMap, { scale, visibility }: Settings): DataMap {
  return isStopped(source) ? source : withVisibility(withScale(source, scale), visibility);
}

/** Flyte left no record, so Knative's defaults replace the zeros. */
function withoutFlyteStop(source: DataMap, { visibility }: Settings): DataMap {
  const zeros = [...SCALE_PATHS.min, ...SCALE_PATHS.initial].filter((path) => holds(source, path, '0'));
  const labels = visibility === CLUSTER_LOCAL ? [LABEL.stopped] : [LABEL.stopped, LABEL.visibility];
  const cleared = [...labels.map(label), ...zeros].reduce(
    (service, path) => withValue(service, path, undefined),
    source,
  );
  return withoutEmptied(SERVICE_LEDGER, cleared, source);
}

// People write a template's metadata before its spec.
function withMetadataFirst(service: DataMap, source: DataMap): DataMap {
  const metadata = valueAt(service, PATH.templateMetadata);
  if (metadata === undefined || valueAt(source, PATH.templateMetadata) !== undefined) return service;
  return withValue(service, PATH.template, { metadata, ...mapAt(service, PATH.template) });
}
