// Path globs, for --exclude and the state file. picomatch also reads the globs that name inputs.
import { relative, resolve } from 'node:path';
import { createContext, Script } from 'node:vm';
import picomatch from 'picomatch';
import { fail } from '../../base/diagnostics/diagnostic.js';
import { once } from '../../base/memo.js';
import { withSlashes } from '../../disk/paths.js';
import type { Exclusion } from '../../disk/read/walk.js';
import { errorCode } from '../../disk/system-error.js';

// `posix` reads [!a-z] as globby does. A star matches a name that begins with a dot, but never "..".
const DIALECT = { posix: true, dot: true, nonegate: true };
const TIME_LIMIT_MS = 2000;

/** Whether a glob, taken from `base`, matches the path itself. */
export function matching(globs: readonly string[], base: string): (path: string) => boolean {
  const matchers = globs.map((glob) => routeMatcher(routeTo(resolve(base, glob), base)));
  return (path) => matchers.some((matches) => matches([routeTo(path, base)]));
}

/** Excludes what a glob matches from `base`, and all that lies in a folder that it matches. */
export function excluding(globs: readonly string[], base: string): Exclusion {
  const matchers = globs.map((glob) => routeMatcher(routeTo(resolve(base, glob), base)));
  return (path) => matchers.some((matches) => matches(withFolders(routeTo(path, base))));
}

function routeTo(path: string, base: string): string {
  return withSlashes(relative(base, path));
}

/** For "a/b/c": "a", "a/b" and "a/b/c". */
function withFolders(route: string): string[] {
  return route.split('/').map((_, at, names) => names.slice(0, at + 1).join('/'));
}

/** A path with glob characters in it, such as "[old]", also matches itself. */
function routeMatcher(glob: string): (routes: readonly string[]) => boolean {
  const matcher = once(() => picomatch(glob || '.', DIALECT));
  const matches = (routes: readonly string[]): boolean =>
    routes.some((route) => route === glob || matcher()(route));
  const isQuick = /^[^({+]{0,255}$/.test(glob) && glob.split(/\*+/).length <= 3;
  return isQuick ? matches : (routes) => inTime(glob, () => matches(routes));
}

const timed = once(() => ({ script: new Script('match()'), context: createContext() }));

// picomatch makes a regular expression, which can run for years on a glob such as "*a*a*a*a*a*a*a*a*b".
// Only node:vm can interrupt one, and an Argo CD sidecar serves other repositories too.
function inTime(glob: string, match: () => boolean): boolean {
  const { script, context } = timed();
  try {
    return script.runInContext(Object.assign(context, { match }), { timeout: TIME_LIMIT_MS });
  } catch (thrown) {
    const isSlow = errorCode(thrown) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    const cause = `the glob "${glob.slice(0, 80)}" ${isSlow ? 'takes too long to match' : "can't be read"}`;
    return fail('limit-exceeded', cause, 'Write it as several simpler globs.');
  }
}
