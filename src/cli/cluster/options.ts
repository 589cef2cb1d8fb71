import { fail } from '../../base/diagnostics/diagnostic.js';
import { parseSelector } from '../../base/kube/selector.js';
import { otherNamespaceWarnings, type Question } from '../../cluster/status/question.js';
import { readStateFile } from '../../disk/read/state-file.js';
import { type Format, printDiagnostics } from '../output.js';

/** The flags that the cluster's commands share. */
export interface ClusterFlags {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly timeout?: string;
  readonly from?: string;
  readonly selector?: string;
  readonly state?: string;
  readonly wait?: boolean;
  readonly watch?: boolean;
  readonly dryRun?: boolean;
  readonly knativeNamespace?: string;
}

export interface Options extends ClusterFlags {
  readonly output: Format;
}

/** `defaultNamespace` is the context's. A saved list has none, and is read whole. */
export function questionOf(
  names: readonly string[],
  options: ClusterFlags,
  defaultNamespace?: string,
): Question {
  const { selector } = options;
  if (selector !== undefined) parseSelector(selector);
  if (selector !== undefined && names.length > 0) {
    fail('bad-usage', "names can't be given together with a selector", 'Leave out the names, or -l.');
  }
  const scope = {
    namespace: chosenNamespace(options, defaultNamespace),
    names: names.length > 0 ? [...new Set(names)].map((name) => checkName('Service', name)) : undefined,
    selector,
  };
  const state = options.state === undefined ? undefined : readStateFile(options.state);
  printDiagnostics(otherNamespaceWarnings(scope, state));
  return { scope, state };
}

export function chosenNamespace(options: ClusterFlags, defaultNamespace?: string): string | undefined {
  const namespace = options.allNamespaces ? undefined : (options.namespace ?? defaultNamespace);
  return namespace === undefined ? undefined : checkName('namespace', namespace);
}

/** Names go into API paths and selectors, where anything else could change the meaning. */
export function checkName(what: string, name: string): string {
  if (/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(name)) return name;
  return fail(
    'bad-usage',
    `"${name}" can't be the name of a ${what}`,
    'A name has at most 63 lower-case letters, digits and hyphens. Use -n for a namespace, and -l for a group.',
  );
}
