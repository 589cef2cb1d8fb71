// Warnings for `validate`: what renders, but would defeat a stop or be refused by the cluster.

import { warning } from '../../base/diagnostics/diagnostic.js';
import {
  ANNOTATION,
  AUTOSCALING_PREFIX,
  CLUSTER_LOCAL,
  KPA_CLASS,
  LABEL,
  SERVING_GROUP,
  SETTING,
} from '../../base/knative/names.js';
import { isPrivate, PATH, SCALE_PATHS, templateName } from '../../base/knative/service.js';
import {
  ANNOTATIONS,
  annotation,
  isType,
  LABELS,
  label,
  mayShareNamespace,
  namespaceOf,
  typeOf,
} from '../../base/kube/object.js';
import { matchesLabelSelector } from '../../base/kube/selector.js';
import {
  type DataMap,
  holds,
  isEmpty,
  isMap,
  listAt,
  mapAt,
  textAt,
  valueAt,
  withValue,
} from '../../base/values.js';
import { flowText } from '../../yaml/write.js';
import type { App } from '../app.js';
import type { AppDecision, Check } from '../kind.js';
import { titleOf } from '../links.js';
import { LONGEST_NAME } from './stopped-name.js';

const MOST_UNQUOTED = 20;
const OBSOLETE_VERSION = /\/v1(?:alpha|beta)1$/;
const PLACEHOLDER = /\$\{[^}]*?(?::\d+:(\d+))?\}|\$\([^)]*\)/g;
/** What most often fills a placeholder in a Revision's name. */
const GIT_SHA_LENGTH = 40;
const PROBE_HANDLERS = ['tcpSocket', 'httpGet', 'exec', 'grpc'];
const WRITABLE_VOLUMES = ['emptyDir', 'persistentVolumeClaim', 'ephemeral'];

const isSinkBinding = isType('sources.knative.dev', 'SinkBinding');
const isService = isType(SERVING_GROUP, 'Service');

/** Where people put the visibility label, its obsolete name or half of it, to no effect. */
const MISPLACED_VISIBILITY = [
  label('visibility'),
  label(LABEL.obsoleteVisibility),
  ...[ANNOTATIONS, [...PATH.templateMetadata, 'labels'], PATH.templateAnnotations].flatMap((map) =>
    [LABEL.visibility, LABEL.obsoleteVisibility].map((key) => [...map, key]),
  ),
];

export const ADVICE: readonly Check<AppDecision>[] = [
  function missingImage({ manifest: { data, placeOf }, app }) {
    const cause = `a container of "${app.name}" has no image, so Knative refuses the Service`;
    const fix =
      "Add it. A kustomize patch replaces a Service's whole list of containers, unless it is a JSON patch.";
    return listAt(data, PATH.containers).flatMap((container, index) =>
      textAt(container, ['image'])
        ? []
        : warning('bad-service', cause, fix, placeOf([...PATH.containers, index])),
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
    return [ANNOTATIONS, PATH.templateAnnotations].flatMap((path) =>
      Object.entries(mapAt(data, path))
        .filter(([, value]) => typeof value !== 'string' && value !== null)
        .slice(0, MOST_UNQUOTED)
        .map(([key]) => {
          const cause = `Kubernetes refuses ${key}, as its value is not text`;
          return warning('unquoted-annotation', cause, 'Put the value in quotes.', placeOf([...path, key]));
        }),
    );
  },

  function misplacedVisibility({ manifest: { placeOf }, source, app }) {
    const path = MISPLACED_VISIBILITY.find((each) => holds(source, each, CLUSTER_LOCAL));
    if (!path || isPrivate(source) || app.wish?.visibility) return [];
    const cause = `${path.at(-1)} does nothing here, so "${app.name}" is public while it runs`;
    const fix = `Put "${LABEL.visibility}: ${CLUSTER_LOCAL}" in the Service's own ${LABELS.join('.')}.`;
    const isObsolete = path.join() === label(LABEL.obsoleteVisibility).join();
    return [warning(isObsolete ? 'obsolete-visibility' : 'misplaced-visibility', cause, fix, placeOf(path))];
  },

  function committedCreator({ manifest: { data, placeOf } }) {
    const path = annotation(ANNOTATION.creator);
    if (valueAt(data, path) === undefined) return [];
    const cause = `${ANNOTATION.creator} is immutable, so an update is refused unless it matches the cluster's`;
    return [warning('committed-creator', cause, 'Remove it; Knative sets it.', placeOf(path))];
  },

  function obsoleteApi({ manifest }) {
    if (!OBSOLETE_VERSION.test(manifest.type.apiVersion ?? '')) return [];
    const cause = `${manifest.type.apiVersion} is an obsolete API that Knative no longer serves Services in`;
    return [warning('obsolete-api', cause, `Use ${SERVING_GROUP}/v1.`, manifest.placeOf(['apiVersion']))];
  },

  function otherAutoscaler({ manifest, app, result, autoscaler }) {
    const own = textAt(result, PATH.class);
    const name = own ?? textAt(autoscaler, [SETTING.podAutoscalerClass]) ?? KPA_CLASS;
    if (app.settings?.state !== 'stopped' || name === KPA_CLASS) return [];
    const which = own ? `the autoscaler ${name}` : `${name}, the input's default autoscaler,`;
    const cause = `${which} may keep a pod of "${app.name}" while it is stopped`;
    const fix = `Put "wake: never" in its rule, or give its template the class ${KPA_CLASS}.`;
    return [warning('other-autoscaler', cause, fix, manifest.placeOf(PATH.class))];
  },

  function stoppedNameTooLong({ manifest, app, result }) {
    const name = app.settings?.state === 'stopped' && result && templateName(result);
    const filled = (name || '').replace(PLACEHOLDER, (_, length) =>
      'x'.repeat(Math.min(Number(length ?? GIT_SHA_LENGTH), LONGEST_NAME)),
    );
    if (filled === name || filled.length <= LONGEST_NAME) return [];
    const cause = `the stopped name "${name}" passes ${LONGEST_NAME} characters once a whole Git SHA is filled in, and Knative then refuses the stop`;
    const fix = 'Shorten the name, or limit the placeholder, as in ${SHA:0:8}.';
    return [warning('stopped-name-too-long', cause, fix, manifest.placeOf(PATH.templateName))];
  },

  // Knative fills in no defaults under an unchanged name, and an apply replaces the containers as a whole.
  function refusedSecondApply({ manifest, source, app }) {
    if (templateName(source) === undefined || app.state === 'absent') return [];
    const containers = listAt(source, PATH.containers).filter(isMap);
    return containers.flatMap((container, index) => {
      const lacking = defaultsOf(source, container, index, containers.length);
      if (isEmpty(lacking)) return [];
      const cause = `Knative refuses a second apply of "${app.name}", since its template has a name and leaves defaults out; that fails the whole sync`;
      const lines = Object.entries(lacking).map(([key, value]) => `${key}: ${flowText(value, false)}`);
      const fix = `Add to the container: ${lines.join(' and ')}. Or remove the template's name.`;
      return warning('named-template-defaults', cause, fix, manifest.placeOf([...PATH.containers, index]));
    });
  },

  // A SinkBinding writes its sink's address, as K_SINK, into the template. A start goes back to the template's old name.
  function boundNamedTemplate({ manifest, source, app, followers }) {
    if (app.settings?.state !== 'stopped' || templateName(source) === undefined) return [];
    const binding = followers.find(({ type, data }) => isSinkBinding(type) && binds(data, app));
    if (!binding) return [];
    const cause = `${titleOf(binding)} writes into the named template of "${app.name}", so Knative refuses its start if K_SINK has changed by then`;
    const fix = `Remove the template's name. If a start ends in RevisionNameTaken, give the template a new one.`;
    return [warning('named-template-bound', cause, fix, manifest.placeOf(PATH.templateName))];
  },
];

function binds(binding: DataMap, app: App): boolean {
  const subject = mapAt(binding, ['spec', 'subject']);
  const namespace = textAt(subject, ['namespace']) || namespaceOf(binding);
  if (!isService(typeOf(subject)) || !mayShareNamespace(namespace, app.namespace)) return false;
  return isMap(subject.selector)
    ? matchesLabelSelector(subject.selector, app.labels)
    : subject.name === app.name;
}

/** What Knative would add to a container under its default settings. */
function defaultsOf(service: DataMap, container: DataMap, index: number, count: number): DataMap {
  const isServing = count === 1 || listAt(container, ['ports']).length > 0;
  const hasProbe = isServing || container.readinessProbe;
  const probe = hasProbe ? probeDefaults(mapAt(container, ['readinessProbe']), isServing) : {};
  const mounts = listAt(container, ['volumeMounts'])
    .filter(isMap)
    .filter(({ name, readOnly }) => readOnly !== true && !isWritable(service, name))
    .map(({ name = null }) => ({ name, readOnly: true }));
  return {
    ...(!container.name && { name: count === 1 ? 'user-container' : `user-container-${index}` }),
    ...(!isEmpty(probe) && { readinessProbe: probe }),
    ...(mounts.length > 0 && { volumeMounts: mounts }),
  };
}

function probeDefaults(probe: DataMap, isServing: boolean): DataMap {
  const defaults: DataMap = {
    successThreshold: 1,
    ...(probe.periodSeconds ? { failureThreshold: 3, timeoutSeconds: 1 } : {}),
  };
  const lacking = Object.fromEntries(Object.entries(defaults).filter(([key]) => !probe[key]));
  const needsHandler = isServing && !PROBE_HANDLERS.some((handler) => probe[handler]);
  return needsHandler ? withValue(lacking, ['tcpSocket', 'port'], 0) : lacking;
}

function isWritable(service: DataMap, name: unknown): boolean {
  const volumes = listAt(service, [...PATH.templateSpec, 'volumes']);
  const volume = volumes.find((each) => textAt(each, ['name']) === name);
  return WRITABLE_VOLUMES.some((type) => valueAt(volume, [type]) !== undefined);
}
