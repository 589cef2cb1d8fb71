import { closestMatch } from 'leven';

const LONGEST_NAME = 253;

/** The candidate that `word` is most likely a typo of, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > LONGEST_NAME) return undefined;
  const byLowerCase = new Map(
    [...candidates].sort().map((candidate) => [candidate.toLowerCase(), candidate]),
  );
  const maxDistance = Math.max(2, Math.floor(word.length / 3));
  const found = closestMatch(word.toLowerCase(), [...byLowerCase.keys()], { maxDistance });
  return found && byLowerCase.get(found);
}
