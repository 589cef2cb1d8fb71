// The table of "Removals" in docs/development/methods.md, applied to two models.
import { filesOf } from './repository-files.js';
import {
  build,
  canBeBuilt,
  decided,
  deploymentOf,
  emitted,
  idOf,
  isExcluded,
  isInside,
  pathOf,
  ruleOf,
  siteAt,
} from './repository-model.js';

/** What a render of `after` meets, where the output was rendered from `before`. */
export function judge(before, after) {
  const earlier = deploymentOf(before).written;
  const { written, leftOut, undeclared } = deploymentOf(after, earlier);
  const failing = written.filter(({ faults, home }) => faults.length > 0 || after.stateFiles[home].isFaulty);
  const leaving = leaversOf(
    earlier.flatMap((target) => decided(before, target)),
    written.flatMap((target) => decided(after, target)),
  );
  const stranded = leaving.filter((object) => {
    const target = earlier.find(({ path }) => path === object.target);
    const givenUp = givenUpBy(target, after);
    const keepers = [
      ...keepersOf(object, after, written, leftOut),
      ...ownKeepers(object, target, after, written),
    ];
    return keepers.some((path) => !givenUp.includes(path));
  });
  const lost = lostStops(appsOf(before, earlier), appsOf(after, written));
  return { written, undeclared, failing, leaving, stranded, lost, output: emitted(after, written) };
}

const appsOf = (model, targets) =>
  targets.flatMap(({ home, objects }) =>
    decided(model, { home, objects })
      .filter(({ state }) => state)
      .map((app) => ({ ...app, home, rule: ruleOf(model, home, app.name) })),
  );

/** The stopped apps that come under another state file, where no rule keeps them stopped or says that they run. */
function lostStops(was, is) {
  const twinIn = (apps, app) =>
    apps.find((other) => other.target === app.target && idOf(other) === idOf(app));
  const gone = was.filter((app) => app.state !== 'running' && !twinIn(is, app));
  return is.filter((app) => {
    const from = twinIn(was, app) ?? gone.find((other) => idOf(other) === idOf(app));
    if (!from || from.state === 'running' || from.home === app.home) return false;
    return !app.rule?.state || (app.state === 'stopped' && app.rule.schedule && !from.rule.schedule);
  });
}

/** The objects that the whole output has fewer of, though no rule drops them. */
function leaversOf(was, is) {
  const twinIn = (objects, object) =>
    objects.find((other) => other.target === object.target && idOf(other) === idOf(object));
  const gone = was.filter((object) => !object.isDropped && !twinIn(is, object));
  const arrived = is.filter((object) => {
    const twin = twinIn(was, object);
    return !twin || (twin.isDropped && !object.isDropped);
  });
  const count = (objects, object) => objects.filter((other) => idOf(other) === idOf(object)).length;
  return gone.filter((object) => count(gone, object) > count(arrived, object));
}

const makes =
  (object) =>
  ({ kind, name, namespace }) =>
    kind === object.kind &&
    name === object.name &&
    (namespace === object.namespace || !namespace || !object.namespace);

/** An overlay that is no longer built as a target isn't rendered, though another may read all that it does. */
function ownKeepers(object, { path, shape }, model, written) {
  const [site, now] = [siteAt(model, path), written.find((target) => target.path === path)];
  if (shape !== 'kustomization' || (now && now.shape !== 'plain')) return [];
  if (site?.shape === 'kustomization') return build(model, site).objects.some(makes(object)) ? [path] : [];
  const isThere = model.sites.some((each) =>
    each.manifests.some(
      (manifest) =>
        pathOf(each, manifest) === object.source &&
        manifest.kind === object.kind &&
        manifest.name === object.sourceName,
    ),
  );
  return isThere && !now?.reads.includes(object.source) ? [object.source] : [];
}

/** The paths of what isn't rendered, and makes the object or has a manifest of its kind and source name. */
function keepersOf(object, model, written, leftOut) {
  const makers = leftOut.filter(
    (target) => target.shape !== 'plain' && canBeBuilt(target) && target.objects.some(makes(object)),
  );
  const read = written.flatMap(({ reads }) => reads);
  const namesakes = model.sites.flatMap((site) =>
    site.manifests
      .filter(({ kind, name }) => kind === object.kind && name === object.sourceName)
      .map((manifest) => pathOf(site, manifest)),
  );
  return [...makers.map(({ path }) => path), ...namesakes.filter((path) => !read.includes(path))].filter(
    (path) => !isExcluded(model, path) || path === object.source || path === object.target,
  );
}

/** What a target read at the last render, and has let go of: by taking it off its kustomization, or by being deleted. */
function givenUpBy({ path, reads }, model) {
  const site = siteAt(model, path);
  if (site?.shape === 'kustomization') {
    const stillRead = build(model, site).reads;
    return reads.filter((each) => !stillRead.includes(each));
  }
  if (Object.keys(filesOf(model)).some((file) => isInside(path, file))) return [];
  // A chart is a base as a whole, whatever has become of its templates.
  const charts = model.sites.filter(
    (each) => each.shape === 'chart' && reads.some((read) => isInside(each.path, read)),
  );
  return [...reads, ...charts.flatMap((chart) => chart.manifests.map((each) => pathOf(chart, each)))];
}
