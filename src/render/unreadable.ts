// Kubernetes takes some YAML that kpark can't read. Such a document passes if this render couldn't change it.
import { asWarning, type Diagnostic } from '../base/diagnostics/diagnostic.js';
import { LABEL } from '../base/knative/names.js';
import { isListType } from '../base/kube/object.js';
import { ALL_APP_KINDS, ALL_FOLLOWER_KINDS } from '../kinds/all.js';
import type { App } from '../kinds/app.js';
import type { AppKind, FollowerKind } from '../kinds/kind.js';
import type { Unreadable } from '../manifests/read.js';
import { DEFAULT_KIND, kindsOf } from '../state/rules/kinds.js';
import { isExact } from '../state/rules/ranking.js';
import type { DesiredState, Rule } from '../state/types.js';
import { mayHold } from './scan.js';

export function unreadableFindings(
  { type, text, failure }: Unreadable,
  state: DesiredState,
  apps: readonly App[],
): readonly Diagnostic[] {
  const isMarked = text.includes(LABEL.managedBy);
  const matters = ({ couldAffectRender, ledger }: FollowerKind): boolean =>
    couldAffectRender?.(apps) || (ledger !== undefined && isMarked);
  if (ALL_FOLLOWER_KINDS.filter(mayHold(type, text)).some(matters)) return failure.diagnostics;

  const kinds = ALL_APP_KINDS.filter(mayHold(type, text)).filter(
    ({ name }) =>
      isMarked || name === DEFAULT_KIND || state.rules.some((rule) => kindsOf(rule).includes(name)),
  );
  if (kinds.length === 0) return [];
  const couldChange =
    isMarked ||
    isListType(type) ||
    failure.diagnostics.some(({ code }) => code !== 'bad-yaml') ||
    kinds.some((kind) => couldBeNamed(kind, text, state));
  if (couldChange) return failure.diagnostics;
  return failure.diagnostics.map((diagnostic) =>
    asWarning(diagnostic, `${diagnostic.message}; no rule names this ${type.kind}, so it passes unread`),
  );
}

/** Whether a rule has a selector, or matches any word in the text. */
function couldBeNamed({ name: kind }: AppKind, text: string, { rules }: DesiredState): boolean {
  const words = new Set(text.match(/[\w.${}-]+/g));
  const couldName = (rule: Rule): boolean => {
    if (isExact(rule)) return words.has(rule.name);
    return rule.selector !== undefined || [...words].some((name) => rule.matches({ kind, name, labels: {} }));
  };
  return rules.some((rule) => kindsOf(rule).includes(kind) && couldName(rule));
}
