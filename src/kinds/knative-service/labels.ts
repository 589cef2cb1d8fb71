// Settings that kpark writes as labels. Changing a label makes no Revision, but changing the record would.
// So the original values are kept in labels too.

import { CLUSTER_LOCAL, LABEL } from '../../base/knative/names.js';
import { isPrivate, PATH } from '../../base/knative/service.js';
import { label } from '../../base/kube/object.js';
import { type DataMap, valueAt, withValue } from '../../base/values.js';
import type { Settings } from '../../state/types.js';

const RESTORE_VISIBILITY = label(LABEL.restoreVisibility);
/** Recorded as the original value where the source had no visibility label. */
const NO_VISIBILITY = 'none';
/** Recorded as the original value of a user's own label that no rule overwrote. */
const UNCHANGED = 'unchanged';

/** The labels through which `status` and `reconcile` learn of the wish. Users may also set them by hand. */
const WISH_LABELS = [
  {
    path: label(LABEL.domainMappings),
    originalAt: label(LABEL.restoreDomainMappings),
    valueFor: ({ state, wake, domainMappings }: Settings) =>
      state === 'stopped' && wake !== 'anyone' && domainMappings === 'keep' ? 'keep' : undefined,
  },
  {
    path: PATH.keepRevisions,
    originalAt: label(LABEL.restoreKeepRevisions),
    valueFor: ({ revisions }: Settings) => revisions?.keep?.toString(),
  },
] as const;

export function withVisibility(source: DataMap, visibility: Settings['visibility']): DataMap {
  if (visibility === undefined || isPrivate(source) === (visibility === CLUSTER_LOCAL)) return source;
  const changed = withValue(source, PATH.visibility, visibility === CLUSTER_LOCAL ? visibility : undefined);
  return withValue(changed, RESTORE_VISIBILITY, valueAt(source, PATH.visibility) ?? NO_VISIBILITY);
}

export function withWishLabels(service: DataMap, wish: Settings): DataMap {
  return WISH_LABELS.reduce(
    (result, { path, valueFor }) => withValue(result, path, valueFor(wish) ?? valueAt(service, path)),
    service,
  );
}

/** Records which of these labels the user had set, since a start removes the others. */
export function withOriginalLabelsRecorded(service: DataMap, source: DataMap): DataMap {
  return WISH_LABELS.reduce((result, { path, originalAt }) => {
    const own = valueAt(source, path);
    if (own === undefined) return result;
    return withValue(result, originalAt, own === valueAt(service, path) ? UNCHANGED : own);
  }, service);
}

export function withoutLabelChanges(service: DataMap): DataMap {
  return WISH_LABELS.reduce((result, { path, originalAt }) => {
    const original = valueAt(service, originalAt);
    const restored = original === UNCHANGED ? result : withValue(result, path, original);
    return withValue(restored, originalAt, undefined);
  }, withoutVisibility(service));
}

function withoutVisibility(service: DataMap): DataMap {
  const was = valueAt(service, RESTORE_VISIBILITY);
  const isOurs = was !== undefined && isPrivate(service) !== (was === CLUSTER_LOCAL);
  const restored = isOurs
    ? withValue(service, PATH.visibility, was === NO_VISIBILITY ? undefined : was)
    : service;
  return withValue(restored, RESTORE_VISIBILITY, undefined);
}
