// What may leave the output of any repository. Each expectation comes from the model, never from kpark.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyChanges, anyFault, changed } from '../support/arbitrary-changes.js';
import { anyIndex, anyOf, anyRepository, pick } from '../support/arbitrary-repository.js';
import { app, kustomization, NO_RULES, renderedRepository } from '../support/git-repository.js';
import { stateFile } from '../support/manifests.js';
import {
  checkOut,
  expectBuildersToAgree,
  objectsIn,
  renderedModel,
  SEARCH,
} from '../support/modelled-repository.js';
import { searching } from '../support/property.js';
import { judge } from '../support/removal-table.js';
import { filesOf } from '../support/repository-files.js';
import { decided, idOf, isInside, linesOf } from '../support/repository-model.js';

/** The ways in which a render meets a change. Each gives the work tree, and the model of what is in it. */
const CHECKOUTS = {
  uncommitted: (repository, model) => ({ repository, model }),
  shallow(repository, model) {
    repository.commit();
    return { repository: repository.clone('--depth=1'), model };
  },
  sparse(repository, model, index) {
    const hidden = pick(model.sites, index)?.path;
    if (!Object.keys(filesOf(model)).some((file) => isInside(hidden, file))) return { repository, model };
    repository.commit();
    repository.git('sparse-checkout', 'set', '--no-cone', '/*', `!/${hidden}/`);
    const isShown = (path) => !isInside(hidden, path);
    const stateFiles = Object.fromEntries(Object.entries(model.stateFiles).filter(([path]) => isShown(path)));
    const sites = model.sites.filter(({ path }) => isShown(path));
    return { repository, model: { sites, stateFiles }, isSparse: true };
  },
};

const anyCheckout = anyOf('uncommitted', 'uncommitted', 'uncommitted', 'shallow', 'shallow', 'sparse');

const webIn = (namespace) => [{ file: `${namespace}-web.yaml`, kind: 'Service', name: 'web', namespace }];
const RENAMED_INTO_ANOTHER_NAMESPACE = [
  {
    sites: [
      { path: 'shop/dev', shape: 'plain', bases: [], manifests: webIn('shop-dev') },
      { path: 'blog/dev', shape: 'kustomization', prefix: 'eu-', bases: [], manifests: webIn('blog-dev') },
    ],
    stateFiles: { 'blog/dev': { rules: [] } },
  },
  [{ kind: 'change a namespace', subject: 0, detail: 0 }],
  'uncommitted',
  0,
];

test('an object leaves the output as the table says, and a deletion needs no flag', SEARCH, () => {
  const property = fc.property(
    anyRepository,
    anyChanges,
    anyCheckout,
    anyIndex,
    (before, steps, way, index) => {
      const [origin, after] = [renderedModel(before), changed(before, steps)];
      const earlier = origin.output();
      checkOut(origin, after);
      const { repository, model, isSparse } = CHECKOUTS[way](origin, after, index);
      expectBuildersToAgree(repository, model);

      const { undeclared, failing, leaving, stranded, lost, output } = judge(before, model);
      const refused = isSparse ? leaving : stranded;
      const isBroken = undeclared.length > 0 || failing.length > 0;
      let result = repository.render();
      if (!isBroken && lost.length > 0) {
        expect(result.errors, result.stderr).toContain('lost-stop');
        return void expect(repository.output()).toEqual(earlier);
      }
      if (isBroken || refused.length > 0) {
        expect(result.status, `${linesOf(refused)} must not leave\n${result.stderr}`).toBe(2);
        expect(repository.output()).toEqual(earlier);
        if (undeclared.length > 0) expect(result.errors, result.stderr).toContain('unlisted-target');
        if (isBroken) return;
        expect(result.errors, result.stderr).toEqual([isSparse ? 'partial-checkout' : 'stranded-app']);
        result = repository.render('--allow-removal');
      } else {
        for (const { name } of leaving) expect(result.stderr).toContain(name);
      }
      expect(result.status, result.stderr).toBe(0);
      expect(linesOf(objectsIn(repository))).toEqual(linesOf(output));
    },
  );
  fc.assert(property, { ...searching(25), examples: [RENAMED_INTO_ANOTHER_NAMESPACE] });
});

test('while a target fails, --keep-going takes nothing out but what a rule drops', SEARCH, () => {
  const cases = fc
    .tuple(anyRepository, anyChanges, anyFault)
    .map(([before, steps, fault]) => ({ before, after: changed(before, [...steps, fault]) }))
    .filter(({ before, after }) => judge(before, after).failing.length > 0);
  const property = fc.property(cases, ({ before, after }) => {
    const repository = renderedModel(before);
    const was = objectsIn(repository);
    checkOut(repository, after);
    const { status, stderr } = repository.render('--keep-going');
    expect(status, stderr).toBe(2);

    const is = objectsIn(repository);
    const { written, failing, lost: unstopped } = judge(before, after);
    const sound = written.filter((target) => !failing.includes(target));
    const dropped = sound.flatMap((target) => decided(after, target)).filter(({ isDropped }) => isDropped);
    const count = (objects, object) => objects.filter((other) => idOf(other) === idOf(object)).length;
    const lost = was.filter((object) => count([...is, ...dropped], object) < count(was, object));
    expect(linesOf(lost), stderr).toEqual([]);

    // A folder waits only if it would lose an object or a stop.
    for (const target of sound) {
      if (unstopped.some((app) => app.target === target.path)) continue;
      const here = (objects) => objects.filter((object) => object.target === target.path);
      if (here(was).some((object) => count(target.objects, object) === 0)) continue;
      const wanted = decided(after, target).filter(({ isDropped }) => !isDropped);
      expect(linesOf(here(is)), stderr).toEqual(linesOf(wanted));
    }
  });
  fc.assert(property, searching(10));
});

test('validate -R and plan fail where render -R does', SEARCH, () => {
  const anyFaults = fc.array(anyFault, { maxLength: 1 });
  const property = fc.property(anyRepository, anyChanges, anyFaults, (before, steps, faults) => {
    const after = changed(before, [...steps, ...faults]);
    fc.pre(Object.keys(after.stateFiles).length > 0);
    const repository = renderedModel(before);
    checkOut(repository, after);

    const { undeclared, failing, stranded, lost } = judge(before, after);
    // A faulty state file can't be trusted to say which targets it deploys, so it fails a render even if it lists none.
    const faulty = Object.values(after.stateFiles).filter(({ isFaulty }) => isFaulty);
    const fails = [undeclared, failing, faulty, stranded, lost].some((list) => list.length > 0);
    // A command that only looks may also find a fault in a target that isn't rendered.
    const commands = [
      ...(fails || faults.length === 0 ? ['plan --base HEAD', 'validate -R'] : []),
      'render -R --out-dir rendered',
    ];
    for (const command of commands) {
      const { status, stdout, stderr } = repository.run(...command.split(' '));
      expect(status, `kpark ${command}\n${stdout}${stderr}`).toBe(fails ? 2 : 0);
    }
  });
  fc.assert(property, searching(8));
});

test.each(['', 'eu-'])(
  "an overlay with the prefix '%s' that loses only its kustomization keeps its base's objects",
  (prefix) => {
    const repository = renderedRepository({
      'base/cart.yaml': app('cart'),
      'base/kustomization.yaml': kustomization(['cart.yaml']),
      'prod/web.yaml': app('web'),
      'prod/kustomization.yaml': kustomization(['../base', 'web.yaml'], { namePrefix: prefix || undefined }),
      'prod/kpark.yaml': NO_RULES,
    });
    repository.remove('prod/kustomization.yaml');
    expect(repository.render().errors).toEqual(['stranded-app']);
    expect(repository.apps()).toEqual([`shop/${prefix}cart running`, `shop/${prefix}web running`]);
  },
);

test('an overlay keeps its objects if it is excluded as it gets another namespace', () => {
  const repository = renderedRepository({
    'envs/prod/web.yaml': app('web'),
    'envs/prod/kustomization.yaml': kustomization(['web.yaml']),
    'envs/kpark.yaml': stateFile([], { targets: ['prod'] }),
  });
  repository.write({
    'envs/prod/kustomization.yaml': kustomization(['web.yaml'], { namespace: 'store' }),
    'envs/kpark.yaml': stateFile([], { source: { exclude: ['prod'] } }),
    'blog/blog.yaml': app('blog'),
    'blog/kpark.yaml': NO_RULES,
  });
  expect(repository.render().errors).toEqual(['stranded-app']);
  expect(repository.apps()).toEqual(['shop/web running']);
});
