// A model of repository-model.ts as a Git repository, and that repository's output in the model's terms.
import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect } from 'vitest';
import { renderedRepository } from './git-repository.js';
import { documentsOf, STOPPED } from './manifests.js';
import { filesOf } from './repository-files.js';
import {
  canBeBuilt,
  deploymentOf,
  emitted,
  GENERATED,
  idOf,
  isApp,
  linesOf,
  siteAt,
  targetsOf,
} from './repository-model.js';

/** The options of a test that searches. A longer search takes as long as it takes. */
export const SEARCH = { timeout: process.env.RUNS ? 0 : undefined };

const HASH = new RegExp(`(?<=${GENERATED})-[a-z0-9]{10}$`);

/** The model's files and their output, committed. */
export function renderedModel(model) {
  const repository = renderedRepository(filesOf(model));
  expect(linesOf(objectsIn(repository))).toEqual(linesOf(emitted(model, deploymentOf(model).written)));
  return repository;
}

/** Puts the model's files in the place of the sources, and leaves no empty folder, as Git would. */
export function checkOut(repository, model) {
  for (const name of readdirSync(repository.top).filter((each) => !['.git', 'rendered'].includes(each)))
    rmSync(join(repository.top, name), { recursive: true });
  repository.write(filesOf(model));
}

/** The objects of the output, each with its `document`, and the `target` whose marker lists its file. */
export function objectsIn(repository) {
  const output = repository.output();
  const filesOfMarker = (path) => JSON.parse(output[`${path}/.kpark-output`] ?? '{}').files ?? [];
  const targetOf = (file, path = dirname(file)) =>
    path === '.' || filesOfMarker(path).includes(relative(path, file)) ? path : targetOf(file, dirname(path));
  return Object.entries(output)
    .filter(([file]) => file.endsWith('.yaml'))
    .flatMap(([file, text]) =>
      documentsOf(text).map((document) => ({ ...described(document), target: targetOf(file) })),
    );
}

function described(document) {
  const { namespace, labels } = document.metadata;
  const name = document.metadata.name.replace(HASH, '');
  const state = labels?.[STOPPED] === 'true' ? 'stopped' : 'running';
  return { kind: document.kind, name, namespace, state: isApp(document) ? state : undefined, document };
}

/** Holds the model to kustomize and Helm: each overlay and chart, rendered or not, makes what the model says. */
export function expectBuildersToAgree({ top, env }, model) {
  for (const target of targetsOf(model).filter((each) => each.shape !== 'plain' && canBeBuilt(each))) {
    const { path, shape, bases, namespace = 'default' } = siteAt(model, target.path);
    const [program, ...args] =
      shape === 'kustomization'
        ? ['kustomize', 'build', path]
        : ['helm', 'template', `--namespace=${namespace}`, '--', 'shop', bases[0] ?? path];
    const { status, stdout, stderr } = spawnSync(program, args, { cwd: top, env, encoding: 'utf8' });
    expect(status, stderr).toBe(0);
    expect(documentsOf(stdout).map(described).map(idOf).sort()).toEqual(target.objects.map(idOf).sort());
  }
}
