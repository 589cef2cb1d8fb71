import { error, warning } from '../../base/diagnostics/diagnostic.js';
import { valueAt } from '../../base/values.js';
import type { AppDecision, Check } from '../kind.js';
import { isOpenStop } from '../open-stop.js';
import { mayBeOnModelMesh, withDefaultMode } from './default-mode.js';
import { componentsOf, type ModelKind } from './model.js';
import { obstaclesTo } from './obstacles.js';

export function checksOf(kind: ModelKind): Check<AppDecision>[] {
  return [
    function ignoredStop(decision) {
      const { manifest, app } = decision;
      return obstaclesTo(app.settings ?? {}, kind, withDefaultMode(decision)).map(({ when, fix, path }) =>
        error(
          'stop-ignored',
          `KServe ignores the stop of "${app.name}" ${when}`,
          fix,
          manifest.placeOf(path),
        ),
      );
    },

    function canary({ manifest, source, app: { name, settings } }) {
      if (settings?.state !== 'stopped') return [];
      const fix = 'Promote it or roll it back first, and remove canaryTrafficPercent.';
      // KServe's stop forgets the Revision that has the rest of the traffic. An open stop never reaches it.
      const keepsPods = `the Revision of "${name}" that has the rest of the traffic keeps its warm pods under "wake: anyone"`;
      const isPromoted = `after a stop and a start, the canary of "${name}" would get all of the traffic`;
      return componentsOf(kind, source)
        .map((component) => [...component, 'canaryTrafficPercent'])
        .filter((path) => Number(valueAt(source, path) ?? 100) !== 100)
        .map((path) =>
          isOpenStop(settings)
            ? warning('pods-stay', keepsPods, fix, manifest.placeOf(path))
            : error('canary-promoted', isPromoted, fix, manifest.placeOf(path)),
        );
    },

    ...(kind === 'InferenceService' ? [mayBeOnModelMesh] : []),
  ];
}
