// A SinkBinding sends nothing itself. It writes its sink's address, as K_SINK, into its subject's template.
import { type Diagnostic, warning } from '../base/diagnostics/diagnostic.js';
import { SERVING_GROUP } from '../base/knative/names.js';
import { TEMPLATE_NAME, templateName } from '../base/knative/service.js';
import { isType, labelsOf, namespaceOf, typeOf } from '../base/kube/object.js';
import { matchesLabelSelector } from '../base/kube/selector.js';
import { type DataMap, isMap, mapAt, textAt } from '../base/values.js';
import type { AppDecision, FollowerDecision } from './kind.js';
import { titleOf } from './links.js';

const isSinkBinding = isType('sources.knative.dev', 'SinkBinding');
const isService = isType(SERVING_GROUP, 'Service');

/** A start goes back to the template's old name, which Knative refuses if K_SINK has changed since. */
export function boundNamedTemplates(
  apps: readonly AppDecision[],
  followers: readonly FollowerDecision[],
): Diagnostic[] {
  const bindings = followers.filter(({ manifest }) => isSinkBinding(manifest.type));
  return apps
    .filter(({ app, source }) => app.settings?.state === 'stopped' && templateName(source) !== undefined)
    .flatMap((decision) => {
      const binding = bindings.find(({ manifest }) => binds(manifest.data, decision));
      if (!binding) return [];
      const cause = `${titleOf(binding.manifest)} writes into the named template of "${decision.app.name}", so Knative refuses its start if K_SINK has changed by then`;
      const fix = `Remove the template's name. If a start ends in RevisionNameTaken, give the template a new one.`;
      return warning('named-template-bound', cause, fix, decision.manifest.placeOf(TEMPLATE_NAME));
    });
}

function binds(binding: DataMap, { app, manifest, source }: AppDecision): boolean {
  const subject = mapAt(binding, ['spec', 'subject']);
  const namespace = textAt(subject, ['namespace']) || namespaceOf(binding);
  const isElsewhere = namespace !== undefined && app.namespace !== undefined && namespace !== app.namespace;
  if (isElsewhere || !isService(typeOf(subject)) || !isService(manifest.type)) return false;
  return isMap(subject.selector)
    ? matchesLabelSelector(subject.selector, labelsOf(source))
    : subject.name === app.name;
}
