// What stop says in any repository.
import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyIndex, anyOf, anyRepository, appsOf, pick } from '../support/arbitrary-repository.js';
import { objectsIn, renderedModel, SEARCH } from '../support/modelled-repository.js';
import { searching } from '../support/property.js';
import {
  DOMAIN,
  deploymentOf,
  emitted,
  isApp,
  isInside,
  nameOf,
  ruleOf,
} from '../support/repository-model.js';

const anyStop = fc.record({
  choice: anyOf('name', 'name', 'glob', 'all'),
  app: anyIndex,
  isInOneTarget: fc.boolean(),
  domainMappings: anyOf('drop', 'drop', 'keep', undefined),
});

/** The command line of a stop, and the apps that it asks for. An order for many apps makes no new target. */
function stopOf(model, { choice, app: index, isInOneTarget, domainMappings }) {
  const apps = appsOf(model).filter(({ home }) => choice === 'name' || home !== undefined);
  const app = pick(apps, index);
  const [word, isChosen] = {
    name: [nameOf(app), (other) => nameOf(other) === nameOf(app)],
    glob: [`${app.name[0]}*`, ({ name }) => name[0] === app.name[0]],
    all: ['--all', () => true],
  }[choice];
  return {
    args: [
      word,
      ...(isInOneTarget ? ['--path', app.target] : []),
      ...(domainMappings ? ['--domain-mappings', domainMappings] : []),
    ],
    chosen: apps.filter((other) => isChosen(other) && (!isInOneTarget || isInside(app.target, other.target))),
  };
}

const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, ...groups]) => groups);
const statesOf = (objects) => objects.filter(isApp).map((app) => `${nameOf(app)} ${app.state}`);
const hostsOf = (objects) => objects.filter(({ kind }) => kind === DOMAIN).map(({ name }) => name);

/** Takes one item away for each of `others`, since two targets may have objects of one name. */
const without = (items, others) =>
  others.reduce(
    (left, other) => (left.includes(other) ? left.toSpliced(left.indexOf(other), 1) : left),
    items,
  );

test('what stop prints is what render -R then emits', SEARCH, () => {
  const property = fc.property(anyRepository, anyStop, (before, stop) => {
    const repository = renderedModel(before);
    const { args, chosen } = stopOf(before, stop);
    const { status, stdout, stderr } = repository.run('stop', ...args);
    const said = `kpark stop ${args.join(' ')}\n${stdout}${stderr}`;
    if (status !== 0) {
      // Only a choice that is left open, a rule that would reach other apps, or a hold that would open is a reason to refuse.
      const opensHold = chosen.some(({ home, name }) => {
        const { reason, domainMappings } = ruleOf(before, home, name) ?? {};
        return reason && domainMappings === 'drop' && stop.domainMappings === 'keep';
      });
      const namesakes = appsOf(before).filter((app) => nameOf(app) === nameOf(chosen[0]));
      const isPlain = stop.choice === 'name' ? namesakes.length === 1 : !stop.isInOneTarget;
      expect(isPlain && stop.domainMappings !== undefined && !opensHold, said).toBe(false);
      expect([status, repository.git('status', '--porcelain')], said).toEqual([2, '']);
      return;
    }

    const printed = matches(stdout, /^(\S+): (?:still )?(stopped|running|absent)/gm);
    expect(printed.map(([name]) => name).sort(), said).toEqual(chosen.map(nameOf).sort());
    const after = structuredClone(before);
    // A plain site whose manifests are all a folder down gets its state file there.
    for (const [file] of matches(repository.git('status', '--porcelain'), /^\?\? (.*kpark\.yaml)$/gm))
      after.stateFiles[dirname(file).replace(/\/more$/, '')] = { rules: [] };
    const { written } = deploymentOf(after);
    const unstopped = emitted(after, written);
    const isChosen = (app) =>
      chosen.some(
        (one) => one.source === app.source && nameOf(one) === nameOf(app) && one.target === app.target,
      );

    const rendered = repository.render();
    expect(rendered.status, said + rendered.stderr).toBe(0);
    const objects = objectsIn(repository);
    const others = statesOf(unstopped.filter((object) => !isChosen(object)));
    const promised = printed.filter(([, state]) => state !== 'absent').map((words) => words.join(' '));
    const unrendered = chosen.filter((app) => !written.some(({ path }) => path === app.target));
    const unkept = without([...promised, ...others], statesOf(objects));
    expect(without(statesOf(objects), [...promised, ...others]), said).toEqual([]);
    expect(
      without(
        unkept.map((line) => line.split(' ')[0]),
        unrendered.map(nameOf),
      ),
      said,
    ).toEqual([]);

    // Only the DomainMappings that it names change.
    const fates = (fate) => matches(stdout, new RegExp(`DomainMapping "(.*?)".* ${fate}`, 'g')).flat();
    const [dropped, kept] = [fates('is left out'), fates('still leads')];
    const unnamed = (all) => hostsOf(all).filter((host) => ![...dropped, ...kept].includes(host));
    expect(unnamed(objects).sort(), said).toEqual(unnamed(unstopped).sort());
    if (unrendered.length > 0) return;
    const built = hostsOf(written.flatMap((target) => target.objects));
    expect(without(kept, hostsOf(objects)), said).toEqual([]);
    expect(without(dropped, without(built, hostsOf(objects))), said).toEqual([]);
  });
  fc.assert(property, searching(10));
});
