// Warnings for `validate`: what renders, but would defeat a stop or be refused by the cluster.

import { warning } from '../../base/diagnostics/diagnostic.js';
import {
  ANNOTATION,
  AUTOSCALING_PREFIX,
  CLUSTER_LOCAL,
  HPA_CLASS,
  KPA_CLASS,
  LABEL,
  SERVING_GROUP,
  SETTING,
} from '../../base/knative/names.js';
import {
  isPrivate,
  SCALE_PATHS,
  TEMPLATE,
  TEMPLATE_ANNOTATIONS,
  TEMPLATE_METADATA,
  TEMPLATE_SPEC,
} from '../../base/knative/service.js';
import { ANNOTATIONS, annotation, LABELS, label } from '../../base/kube/object.js';
import { holds, listAt, mapAt, textAt, valueAt } from '../../base/values.js';
import type { AppDecision, Check } from '../kind.js';
import { isObsoleteApi } from './checks.js';
import { NAMED_TEMPLATE_ADVICE } from './named-template.js';
import { CLASS } from './stop-rules.js';

const MOST_UNQUOTED = 20;

/** Where people put the visibility label, or half of it, to no effect. */
const MISPLACED_VISIBILITY = [
  label('visibility'),
  ...[ANNOTATIONS, [...TEMPLATE_METADATA, 'labels'], TEMPLATE_ANNOTATIONS].flatMap((map) =>
    [LABEL.visibility, LABEL.obsoleteVisibility].map((key) => [...map, key]),
  ),
];

export const ADVICE: readonly Check<AppDecision>[] = [
  function missingImage({ manifest: { data, placeOf }, app }) {
    const containers = [...TEMPLATE_SPEC, 'containers'];
    const cause = `a container of "${app.name}" has no image, so Knative refuses the Service`;
    const fix =
      "Add it. A kustomize patch replaces a Service's whole list of containers, unless it is a JSON patch.";
    return listAt(data, containers).flatMap((container, index) =>
      textAt(container, ['image']) ? [] : warning('bad-service', cause, fix, placeOf([...containers, index])),
    );
  },

  function maxScaleZero({ manifest: { data, placeOf } }) {
    const cause = 'a max-scale of 0 means no limit, not no pods';
    const fix = 'To stop the app, use "kpark stop". For no limit, remove the annotation.';
    return SCALE_PATHS.max
      .filter((path) => holds(data, path, '0'))
      .map((path) => warning('max-scale-zero', cause, fix, placeOf(path)));
  },

  function autoscalingOnService({ manifest: { data, placeOf } }) {
    const key = Object.keys(mapAt(data, ANNOTATIONS)).find((name) => name.startsWith(AUTOSCALING_PREFIX));
    if (key === undefined) return [];
    const cause = `Knative refuses ${key} on the Service itself`;
    const fix = 'Move it to spec.template.metadata.annotations.';
    return [warning('autoscaling-on-service', cause, fix, placeOf(annotation(key)))];
  },

  function unquotedAnnotations({ manifest: { data, placeOf } }) {
    return [ANNOTATIONS, TEMPLATE_ANNOTATIONS].flatMap((path) =>
      Object.entries(mapAt(data, path))
        .filter(([, value]) => typeof value !== 'string' && value !== null)
        .slice(0, MOST_UNQUOTED)
        .map(([key]) => {
          const cause = `Kubernetes refuses ${key}, as its value is not text`;
          return warning('unquoted-annotation', cause, 'Put the value in quotes.', placeOf([...path, key]));
        }),
    );
  },

  function obsoleteVisibility({ manifest: { data, placeOf } }) {
    const path = label(LABEL.obsoleteVisibility);
    if (valueAt(data, path) === undefined) return [];
    const cause = `${LABEL.obsoleteVisibility} is obsolete, and does not make the app private`;
    return [warning('obsolete-visibility', cause, `Use ${LABEL.visibility}.`, placeOf(path))];
  },

  function misplacedVisibility({ manifest: { placeOf }, source, app }) {
    const path = MISPLACED_VISIBILITY.find((each) => holds(source, each, CLUSTER_LOCAL));
    if (!path || isPrivate(source) || app.wish?.visibility) return [];
    const cause = `${path.at(-1)} does nothing here, so "${app.name}" is public while it runs`;
    const fix = `Put "${LABEL.visibility}: ${CLUSTER_LOCAL}" in the Service's own ${LABELS.join('.')}.`;
    return [warning('misplaced-visibility', cause, fix, placeOf(path))];
  },

  function committedCreator({ manifest: { data, placeOf } }) {
    const path = annotation(ANNOTATION.creator);
    if (valueAt(data, path) === undefined) return [];
    const cause = `${ANNOTATION.creator} is immutable, so an update is refused unless it matches the cluster's`;
    return [warning('committed-creator', cause, 'Remove it; Knative sets it.', placeOf(path))];
  },

  function obsoleteApi({ manifest }) {
    if (!isObsoleteApi(manifest) || !valueAt(manifest.data, TEMPLATE)) return [];
    const cause = `${manifest.type.apiVersion} is an obsolete API that Knative no longer serves Services in`;
    return [warning('obsolete-api', cause, `Use ${SERVING_GROUP}/v1.`, manifest.placeOf(['apiVersion']))];
  },

  function otherAutoscaler({ manifest, app, result, autoscaler }) {
    const own = textAt(result, CLASS);
    const name = own ?? textAt(autoscaler, [SETTING.podAutoscalerClass]) ?? KPA_CLASS;
    if (app.settings?.state !== 'stopped' || name === KPA_CLASS) return [];
    const which = own ? `the autoscaler ${name}` : `${name}, the input's default autoscaler,`;
    const cause = `${which} ${name === HPA_CLASS ? 'keeps' : 'may keep'} a pod of "${app.name}" while it is stopped`;
    const fix = `Put "wake: never" in its rule, or give its template the class ${KPA_CLASS}.`;
    return [warning('other-autoscaler', cause, fix, manifest.placeOf(CLASS))];
  },

  ...NAMED_TEMPLATE_ADVICE,
];
