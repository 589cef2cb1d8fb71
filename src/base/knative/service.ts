// Where a Knative Service keeps what.

import { label } from '../kube/object.js';
import { type DataMap, holds, isMap, isPresent, type KeyPath, listAt, textAt, valueAt } from '../values.js';
import { ANNOTATION, CLUSTER_LOCAL, LABEL, SPELLINGS } from './names.js';

const METADATA = ['spec', 'template', 'metadata'] as const;

export const templateAnnotation = (key: string): KeyPath => [...METADATA, 'annotations', key];

export const PATH = {
  stopped: label(LABEL.stopped),
  visibility: label(LABEL.visibility),
  keepRevisions: label(LABEL.keepRevisions),
  traffic: ['spec', 'traffic'],
  template: ['spec', 'template'],
  templateMetadata: METADATA,
  templateName: [...METADATA, 'name'],
  templateAnnotations: [...METADATA, 'annotations'],
  templateSpec: ['spec', 'template', 'spec'],
  containers: ['spec', 'template', 'spec', 'containers'],
  class: templateAnnotation(ANNOTATION.class),
  metric: templateAnnotation(ANNOTATION.metric),
  target: templateAnnotation(ANNOTATION.target),
  activationScale: templateAnnotation(ANNOTATION.activationScale),
} as const;

export const SCALE_PATHS = {
  min: SPELLINGS.minScale.map(templateAnnotation),
  max: SPELLINGS.maxScale.map(templateAnnotation),
  initial: SPELLINGS.initialScale.map(templateAnnotation),
} as const;

export function isStopped(service: DataMap): boolean {
  return holds(service, PATH.stopped, 'true');
}

export function isPrivate(service: DataMap): boolean {
  return holds(service, PATH.visibility, CLUSTER_LOCAL);
}

export function templateName(service: DataMap): string | undefined {
  return textAt(service, PATH.templateName) || undefined;
}

export function trafficOf(service: DataMap): DataMap[] {
  return listAt(service, PATH.traffic).filter(isMap);
}

/** The number under the spelling that Knative reads. Undefined if there is none, or only a placeholder. */
export function numberAt(service: DataMap, spellings: readonly KeyPath[]): number | undefined {
  const text = String(spellings.map((path) => valueAt(service, path)).find(isPresent));
  return /^\d+$/.test(text) ? Number(text) : undefined;
}
