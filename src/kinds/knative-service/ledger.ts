import { ANNOTATION } from '../../base/knative/names.js';
import {
  SCALE_PATHS,
  TEMPLATE_ANNOTATIONS,
  TEMPLATE_METADATA,
  templateAnnotation,
} from '../../base/knative/service.js';
import { LABELS } from '../../base/kube/object.js';
import type { Ledger } from '../ledger.js';
import { unlessOpen } from '../open-stop.js';
import { slotOf } from '../record.js';
import { assign } from '../stop-rule.js';
import { FEWER_WARM_PODS, KEEP_MAX_SCALE, NO_RETENTION } from './open-stop.js';
import { SEAL } from './seal.js';
import { AWAY_FROM_HPA, EVERY_STOP, NO_GRADUAL_ROLLOUT } from './stop-rules.js';
import { RENAME_TEMPLATE } from './stopped-name.js';
import { UNPIN_TRAFFIC } from './traffic.js';

export const ASSIGNMENTS = [...EVERY_STOP, ...AWAY_FROM_HPA, NO_GRADUAL_ROLLOUT, ...SEAL];

export const SERVICE_LEDGER: Ledger = {
  rules: [
    ...EVERY_STOP.map(assign).map(unlessOpen),
    FEWER_WARM_PODS,
    assign(NO_RETENTION),
    KEEP_MAX_SCALE,
    ...AWAY_FROM_HPA.map(assign),
    unlessOpen(assign(NO_GRADUAL_ROLLOUT)),
    ...SEAL.map(assign),
    unlessOpen(UNPIN_TRAFFIC),
    RENAME_TEMPLATE,
  ],
  // Not on the Service itself: under server-side apply, taking it off again can drop Knative's own annotations.
  recordAt: templateAnnotation(ANNOTATION.restore),
  created: [LABELS, TEMPLATE_ANNOTATIONS, TEMPLATE_METADATA],
  extraSlots: SCALE_PATHS.max.map((path) => slotOf(path)),
};
