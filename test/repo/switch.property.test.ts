// What tick, stop and start do to the output of any repository.
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyMishaps, changed } from '../support/arbitrary-changes.js';
import {
  anyIndex,
  anyOf,
  anyRepository,
  appsOf,
  pick,
  scheduledStateAt,
} from '../support/arbitrary-repository.js';
import { checkOut, objectsIn, renderedModel, SEARCH } from '../support/modelled-repository.js';
import { searching } from '../support/property.js';
import {
  appBehind,
  decided,
  deploymentOf,
  idOf,
  isApp,
  nameOf,
  ruleOf,
  targetsOf,
} from '../support/repository-model.js';

const now = (hour) => ['--now', new Date(Date.UTC(2027, 0, 4, hour)).toISOString()];

/** The objects that the first render built, dropped or not, each with the folder of its state file. */
const builtFrom = (model) =>
  deploymentOf(model).written.flatMap((target) =>
    decided(model, target).map((object) => ({ ...object, home: target.home })),
  );

const anyOrder = fc.record({
  line: anyOf(
    'tick -R',
    'tick -R',
    'stop APP --domain-mappings drop',
    'stop APP --domain-mappings drop --for 5h',
    'stop APP --domain-mappings keep --reason Leaks',
    'stop APP --domain-mappings drop --wake never',
    'stop APP --wake anyone',
    'stop --all --domain-mappings drop',
    'start APP',
    'start APP',
    'start APP --for 5h',
    'start --all',
  ),
  app: anyIndex,
  hoursLater: anyOf(1, 6, 12),
});

test("with unchanged sources, the output after any switches is a render's, to the byte", SEARCH, () => {
  let switched = 0;
  const anyOrders = fc.array(anyOrder, { minLength: 1, maxLength: 5, size: 'max' });
  const property = fc.property(anyRepository, anyOrders, (model, orders) => {
    const repository = renderedModel(model);
    const earlier = repository.output();
    const apps = builtFrom(model).filter(isApp);
    let [hour, said] = [9, ''];
    for (const { line, app: index, hoursLater } of orders) {
      const app = pick(apps, index);
      hour += hoursLater;
      const args = [...line.replace('APP', `${nameOf(app)} --path ${app.target}`).split(' '), ...now(hour)];
      const { stdout, stderr } = repository.run(...args);
      said += `$ kpark ${args.join(' ')}\n${stdout}${stderr}`;
    }

    repository.commit();
    const copy = repository.clone();
    copy.remove('rendered');
    const { status, stderr } = copy.render();
    expect(status, said + stderr).toBe(0);
    expect(repository.output(), said).toEqual(copy.output());
    if (!isDeepStrictEqual(copy.output(), earlier)) switched += 1;
  });
  fc.assert(property, searching(8));
  expect(switched, 'the runs in which an order changed the output').toBeGreaterThan(0);
});

/** What the order, or else the state file that the app was rendered with, asks for an app now. */
function wishFor(app, before, after, { verb, hour, named }) {
  if (isNamed(app, named) && verb === 'start') return 'running';
  // A stop lifts no hold, so an app that its own rule makes absent stays so.
  if (isNamed(app, named)) {
    const rule = ruleOf(after, app.home, app.name);
    return app.state === 'absent' && rule?.name === app.name && rule.state === 'absent'
      ? 'absent'
      : 'stopped';
  }
  const file = after.stateFiles[app.home];
  const isHeld = app.state === 'absent' || ruleOf(before, app.home, app.name)?.reason !== undefined;
  if (!file || isHeld) return app.state;
  const { state = 'running', schedule } = ruleOf(after, app.home, app.name) ?? {};
  if (state === 'absent') return app.state;
  return schedule && verb === 'tick' ? scheduledStateAt(hour) : state;
}

const isNamed = (app, named) => named !== undefined && [app.name, nameOf(app)].includes(nameOf(named));

/** Whether the order has one meaning and its state file is in place, so that nothing may hold it up. */
function mustArrive(app, before, after, { verb, named }) {
  const file = after.stateFiles[app.home];
  if (!file || file.isFaulty) return false;
  if (verb === 'tick') return true;
  const rendered = deploymentOf(before).written.map(({ path }) => path);
  return (
    isNamed(app, named) &&
    isDeepStrictEqual(after.stateFiles, before.stateFiles) &&
    targetsOf(after).every(({ path }) => rendered.includes(path)) &&
    appsOf(before).filter(({ name }) => name === app.name).length === 1
  );
}

test('whatever is done to the sources, a switch changes no object but as a rule asks', SEARCH, () => {
  const anySwitch = fc.record({
    verb: anyOf('tick', 'tick', 'stop', 'start'),
    hour: anyOf(12, 22),
    app: anyIndex,
  });
  const property = fc.property(anyRepository, anyMishaps, anySwitch, (before, steps, { verb, hour, app }) => {
    const [repository, after] = [renderedModel(before), changed(before, steps)];
    const [was, built] = [objectsIn(repository), builtFrom(before)];
    checkOut(repository, after);

    const named = verb === 'tick' ? undefined : pick(built.filter(isApp), app);
    const words = {
      tick: () => ['-R', '--keep-going'],
      stop: () => [nameOf(named), '--domain-mappings', 'drop'],
      start: () => [nameOf(named)],
    }[verb]();
    const { stdout, stderr } = repository.run(verb, ...words, ...now(hour));
    const said = `$ kpark ${verb} ${words.join(' ')}\n${stdout}${stderr}`;

    const is = objectsIn(repository);
    const twinIn = (objects, object) =>
      objects.find((other) => other.target === object.target && idOf(other) === idOf(object));
    const entered = is.filter((object) => !twinIn(built, object));
    expect(entered, said).toEqual([]);

    const order = { verb, hour, named };
    for (const object of built) {
      const [old, current] = [twinIn(was, object), twinIn(is, object)];
      const about = `${object.target}: ${idOf(object)}\n${said}`;
      const neighbours = built.filter(({ target }) => target === object.target);
      const owner = isApp(object) ? object : appBehind(object, neighbours);
      const wish = owner && wishFor(owner, before, after, order);
      const hasNewRule =
        owner &&
        (isNamed(owner, named) ||
          !isDeepStrictEqual(ruleOf(before, owner.home, owner.name), ruleOf(after, owner.home, owner.name)));
      if (!owner || (wish === owner.state && (!hasNewRule || wish === 'absent'))) {
        expect(current, about).toEqual(old);
        continue;
      }

      const state = twinIn(is, owner)?.state ?? 'absent';
      if (isApp(object)) {
        expect(mustArrive(object, before, after, order) ? [wish] : [wish, object.state], about).toContain(
          state,
        );
        if (current)
          expect(current.document.spec.template.spec.containers, about).toEqual([{ image: 'app:1' }]);
      } else if (current) {
        expect(current.document.spec, about).toEqual((old ?? current).document.spec);
      } else {
        const drops =
          object.isDropped ||
          (verb === 'stop' && isNamed(owner, named)) ||
          ruleOf(after, owner.home, owner.name)?.domainMappings === 'drop';
        expect({ drops, runs: state === 'running' }, about).toEqual({ drops: true, runs: false });
      }
    }
  });
  fc.assert(property, searching(16));
});
