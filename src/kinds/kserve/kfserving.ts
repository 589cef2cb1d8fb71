// KServe was once KFServing, in another API group. That controller has no stop, so its models are no apps.

import { type Diagnostic, warning } from '../../base/diagnostics/diagnostic.js';
import { isType, labelsOf, nameOf } from '../../base/kube/object.js';
import type { Manifest } from '../../manifests/manifest.js';
import type { FollowerKind } from '../kind.js';
import { KSERVE_GROUP } from './model.js';

const GROUP = 'serving.kubeflow.org';

export const KFSERVING_MODEL: FollowerKind = {
  covers: isType(GROUP, 'InferenceService'),
  mention: GROUP,
  whyNoApp,
  checks: [
    function isMeantByRule({ manifest, state }) {
      const [name, labels] = [nameOf(manifest.data), labelsOf(manifest.data)];
      const app = { kind: 'InferenceService', name, labels } as const;
      return state.rules.some((rule) => rule.matches(app)) ? [whyNoApp(manifest)] : [];
    },
  ],
};

function whyNoApp({ data, placeOf }: Manifest): Diagnostic {
  const cause = `"${nameOf(data)}" is in KFServing's ${GROUP}, which has no stop, so no rule applies to it`;
  return warning('unknown-kind', cause, `Move it to KServe's ${KSERVE_GROUP}.`, placeOf(['apiVersion']));
}
