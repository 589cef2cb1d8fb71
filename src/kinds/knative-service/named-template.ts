// Warnings for `validate` about a template with a name.

import { warning } from '../../base/diagnostics/diagnostic.js';
import { TEMPLATE_NAME, TEMPLATE_SPEC, templateName } from '../../base/knative/service.js';
import {
  type DataMap,
  isEmpty,
  isMap,
  listAt,
  mapAt,
  textAt,
  valueAt,
  withValue,
} from '../../base/values.js';
import { flowText } from '../../yaml/write.js';
import type { AppDecision, Check } from '../kind.js';
import { LONGEST_NAME } from './stopped-name.js';

const CONTAINERS = [...TEMPLATE_SPEC, 'containers'] as const;
const PLACEHOLDER = /\$\{[^}]*?(?::\d+:(\d+))?\}|\$\([^)]*\)/g;
/** What most often fills a placeholder in a Revision's name. */
const GIT_SHA_LENGTH = 40;
const PROBE_HANDLERS = ['tcpSocket', 'httpGet', 'exec', 'grpc'];

export const NAMED_TEMPLATE_ADVICE: readonly Check<AppDecision>[] = [
  function stoppedNameTooLong({ manifest, app, result }) {
    const name = app.settings?.state === 'stopped' && result && templateName(result);
    const filled = (name || '').replace(PLACEHOLDER, (_, length) =>
      'x'.repeat(Math.min(Number(length ?? GIT_SHA_LENGTH), LONGEST_NAME)),
    );
    if (filled === name || filled.length <= LONGEST_NAME) return [];
    const cause = `the stopped name "${name}" passes ${LONGEST_NAME} characters once a whole Git SHA is filled in, and Knative then refuses the stop`;
    const fix = 'Shorten the name, or limit the placeholder, as in ${SHA:0:8}.';
    return [warning('stopped-name-too-long', cause, fix, manifest.placeOf(TEMPLATE_NAME))];
  },

  // Knative fills in no defaults under an unchanged name, and an apply replaces the containers as a whole.
  function refusedSecondApply({ manifest, source, app }) {
    if (templateName(source) === undefined || app.state === 'absent') return [];
    const containers = listAt(source, CONTAINERS).filter(isMap);
    return containers
      .map((container, index) => ({
        index,
        lacking: defaultsOf(source, container, index, containers.length),
      }))
      .filter(({ lacking }) => !isEmpty(lacking))
      .map(({ index, lacking }) => {
        const cause = `Knative refuses a second apply of "${app.name}", since its template has a name and leaves defaults out; that fails the whole sync`;
        const lines = Object.entries(lacking).map(([key, value]) => `${key}: ${flowText(value, false)}`);
        const fix = `Add to the container: ${lines.join(' and ')}. Or remove the template's name.`;
        return warning('named-template-defaults', cause, fix, manifest.placeOf([...CONTAINERS, index]));
      });
  },
];

/** What Knative would add to a container under its default settings. */
function defaultsOf(service: DataMap, container: DataMap, index: number, count: number): DataMap {
  const isServing = count === 1 || listAt(container, ['ports']).length > 0;
  const probe =
    isServing || container.readinessProbe
      ? probeDefaults(mapAt(container, ['readinessProbe']), isServing)
      : {};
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
  const volume = listAt(service, [...TEMPLATE_SPEC, 'volumes']).find(
    (each) => textAt(each, ['name']) === name,
  );
  return ['emptyDir', 'persistentVolumeClaim', 'ephemeral'].some(
    (type) => valueAt(volume, [type]) !== undefined,
  );
}
