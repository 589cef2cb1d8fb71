import { type Diagnostic, distinct } from '../base/diagnostics/diagnostic.js';
import { isInside } from '../disk/paths.js';
import { validate } from '../render/validate/validate.js';
import { unfitSettings } from './adoption.js';
import { chartAdvice } from './build/chart-advice.js';
import { judgeAll } from './judge-all.js';
import { refusalsOfRenders } from './render/rehearse.js';
import type { Repository } from './repository.js';
import { unseenByAppliers, unseenByOverlays } from './unseen.js';
import { isSound, type SoundVerdict, stateOf, withoutEmptiness } from './verdict.js';

export async function validateAll(
  repository: Repository,
  isRecursive = false,
): Promise<readonly Diagnostic[]> {
  const { verdicts, diagnostics } = await judgeAll(repository, isRecursive);
  const advice = (
    await Promise.all(verdicts.filter(isSound).map((each) => adviceOn(each, repository)))
  ).flat();
  const isAskedFor = (folder: string): boolean => repository.roots().some((root) => isInside(root, folder));
  const ofSearch = isRecursive ? await refusalsOfRenders(repository, isAskedFor) : [];
  return distinct([...diagnostics, ...advice, ...ofSearch]);
}

async function adviceOn({ contents, target }: SoundVerdict, repository: Repository): Promise<Diagnostic[]> {
  const { inventory, namespace, chart } = contents;
  // With --state, the user has said which file is meant.
  const unseen =
    target.stateFile.found === 'named'
      ? []
      : [
          ...(target.shape === 'given' ? unseenByOverlays(repository, contents) : []),
          ...(await unseenByAppliers(repository, contents)),
        ];
  return [
    ...unseen,
    ...(await unfitSettings(repository, contents)),
    ...withoutEmptiness(validate(inventory, stateOf(contents), { namespace }), contents),
    ...(chart ? chartAdvice(chart, target.stateFile.path) : []),
  ];
}
