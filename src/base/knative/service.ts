// Where a Knative Service keeps what.

import { label } from '../kube/object.js';
import { type DataMap, holds, isMap, isPresent, type KeyPath, listAt, textAt, valueAt } from '../values.js';
import { CLUSTER_LOCAL, LABEL, SPELLINGS } from './names.js';

export const TEMPLATE = ['spec', 'template'] as const;
export const TEMPLATE_METADATA = [...TEMPLATE, 'metadata'] as const;
export const TEMPLATE_NAME = [...TEMPLATE_METADATA, 'name'] as const;
export const TEMPLATE_ANNOTATIONS = [...TEMPLATE_METADATA, 'annotations'] as const;
export const TEMPLATE_SPEC = [...TEMPLATE, 'spec'] as const;
export const TRAFFIC = ['spec', 'traffic'] as const;

export const templateAnnotation = (key: string): KeyPath => [...TEMPLATE_ANNOTATIONS, key];

export const SCALE_PATHS = {
  min: SPELLINGS.minScale.map(templateAnnotation),
  max: SPELLINGS.maxScale.map(templateAnnotation),
  initial: SPELLINGS.initialScale.map(templateAnnotation),
} as const;

export function isStopped(service: DataMap): boolean {
  return holds(service, label(LABEL.stopped), 'true');
}

export function isPrivate(service: DataMap): boolean {
  return holds(service, label(LABEL.visibility), CLUSTER_LOCAL);
}

export function templateName(service: DataMap): string | undefined {
  return textAt(service, TEMPLATE_NAME) || undefined;
}

export function trafficOf(service: DataMap): DataMap[] {
  return listAt(service, TRAFFIC).filter(isMap);
}

/** The number under the spelling that Knative reads. Undefined if there is none, or only a placeholder. */
export function numberAt(service: DataMap, spellings: readonly KeyPath[]): number | undefined {
  const text = String(spellings.map((path) => valueAt(service, path)).find(isPresent));
  return /^\d+$/.test(text) ? Number(text) : undefined;
}
