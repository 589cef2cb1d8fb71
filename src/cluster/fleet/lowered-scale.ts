// A `min-scale` that `reconcile` has lowered. An annotation of kpark's own would be copied to the pods, and restart
// them. So the Revision's own value waits under the older spelling, which Knative ignores beside the newer.
import { FIELD_MANAGER, SPELLINGS } from '../../base/knative/names.js';
import { annotation } from '../../base/kube/object.js';
import { type DataMap, textAt } from '../../base/values.js';
import { managersOf } from './identity.js';

const [NEWER, OLDER] = SPELLINGS.minScale;

/** The annotations that lower the `min-scale` of this template. */
export function lowering(template: DataMap, pods: number): DataMap {
  const own = textAt(template, annotation(NEWER));
  return { [NEWER]: `${pods}`, ...(own !== undefined && { [OLDER]: own }) };
}

/** The merge patch of annotations that gives a Revision its own `min-scale` back. Undefined if it has that. */
export function restoration(revision: DataMap): DataMap | undefined {
  const wasWritten = (key: string): boolean => managersOf(revision, annotation(key)).includes(FIELD_MANAGER);
  if (!wasWritten(NEWER)) return undefined;
  return wasWritten(OLDER)
    ? { [NEWER]: textAt(revision, annotation(OLDER)) ?? null, [OLDER]: null }
    : { [NEWER]: null };
}
