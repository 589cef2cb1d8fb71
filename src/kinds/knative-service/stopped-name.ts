// Knative refuses a changed template under an unchanged name, so a named template gets another while
// stopped. The name ends in a hash of the template, so that an edit to a stopped app gets a new one too.

import { canonicalJson } from '../../base/json.js';
import { PATH, templateName, trafficOf } from '../../base/knative/service.js';
import { nameOf } from '../../base/kube/object.js';
import { type DataMap, mapAt, textAt, withValue } from '../../base/values.js';
import { isOfOpenStop } from '../open-stop.js';
import type { RestoreRecord } from '../record.js';
import type { StopRule } from '../stop-rule.js';

export const LONGEST_NAME = 63;
const HASH_LENGTH = 8;

/** This rule only records the name. `withStoppedName` changes it afterwards, since the hash covers the record. */
export const RENAME_TEMPLATE: StopRule = {
  slots: ['name'],
  when: (service) => templateName(service) !== undefined,
  apply: (service) => ({ object: service, was: { name: templateName(service) ?? null } }),
  undo(service, record) {
    const [original, current] = [recordedTemplateName(record), templateName(service)];
    if (!original || !current || !isStoppedName(nameOf(service), original, current)) return service;
    return isOfOpenStop(record)
      ? renamed(service, original)
      : withValue(service, PATH.templateName, original);
  },
};

export function withStoppedName(service: DataMap): DataMap {
  const original = templateName(service);
  if (original === undefined) return service;
  const stem = stemOf(nameOf(service), original);
  const digits = hash(canonicalJson(mapAt(service, PATH.template)));
  return renamed(service, stem + digits.slice(0, Math.max(1, LONGEST_NAME - stem.length)));
}

/** Traffic that names the template follows it. Only an open stop leaves such traffic. */
function renamed(service: DataMap, name: string): DataMap {
  const follows = ({ revisionName }: DataMap): boolean => revisionName === templateName(service);
  const named = withValue(service, PATH.templateName, name);
  if (!trafficOf(service).some(follows)) return named;
  const traffic = trafficOf(service).map((target) =>
    follows(target) ? { ...target, revisionName: name } : target,
  );
  return withValue(named, PATH.traffic, traffic);
}

/** The template's name after a start. Knative creates that Revision if it is missing. */
export function recordedTemplateName({ was }: RestoreRecord): string | undefined {
  return textAt(was, ['name']);
}

function isStoppedName(service: string, original: string, name: string): boolean {
  const stem = stemOf(service, original);
  return name.startsWith(stem) && new RegExp(`^[0-9a-f]{1,${HASH_LENGTH}}$`).test(name.slice(stem.length));
}

// Knative requires the prefix `<service>-`, so that part is never shortened.
function stemOf(service: string, original: string): string {
  const full = `${original}-stop`;
  const room = Math.max(service.length, LONGEST_NAME - HASH_LENGTH - 1);
  // A placeholder's length is not the name's, and half of one would break the substitution.
  const shortened = full.slice(0, room).replace(/\$(?:\{[^}]*|\([^)]*)?$/, '');
  return `${shortened}-`;
}

/** 32-bit FNV-1a. It is part of the stored format: another hash would make every stopped app a new Revision. */
function hash(text: string): string {
  let state = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) state = Math.imul(state ^ text.charCodeAt(i), 0x01000193);
  return (state >>> 0).toString(16).padStart(HASH_LENGTH, '0');
}
