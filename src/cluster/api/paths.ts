import { SERVING_GROUP } from '../../base/knative/names.js';
import type { KindApi } from '../../kinds/live/facts.js';

export const API = {
  Service: { group: SERVING_GROUP, version: 'v1', plural: 'services' },
  Revision: { group: SERVING_GROUP, version: 'v1', plural: 'revisions' },
  DomainMapping: { group: SERVING_GROUP, version: 'v1beta1', plural: 'domainmappings' },
  Pod: { group: '', version: 'v1', plural: 'pods' },
  ConfigMap: { group: '', version: 'v1', plural: 'configmaps' },
} as const;

export function pathOf(kind: keyof typeof API | KindApi, namespace?: string, name?: string): string {
  const { group, version, plural } = typeof kind === 'string' ? API[kind] : kind;
  const steps = [
    ...(group ? ['apis', group, version] : ['api', version]),
    ...(namespace === undefined ? [] : ['namespaces', namespace]),
    plural,
    ...(name === undefined ? [] : [name]),
  ];
  return `/${steps.map(encodeURIComponent).join('/')}`;
}
