// Which objects a text holds, of any kind.
import { attempt, Failure } from '../base/diagnostics/diagnostic.js';
import { groupOf, nameOf, namespaceOf, qualifiedName, type TypeMeta, typeOf } from '../base/kube/object.js';
import { type Document, filledDocuments, type TextFile } from '../yaml/document.js';
import { parseDocument } from '../yaml/parse/parse.js';
import { peekType } from '../yaml/parse/peek.js';
import { isComplete, objectsIn } from './objects.js';

export interface ObjectName {
  /** With its group, as kubectl takes it: `Service.serving.knative.dev`. */
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string | undefined;
}

export function objectsNamedIn(file: TextFile): ObjectName[] {
  const documents = attempt(() => filledDocuments(file));
  return documents instanceof Failure ? [] : documents.flatMap(objectsOfDocument);
}

export function objectsOfDocument(document: Document): ObjectName[] {
  const parsed = attempt(() => parseDocument(document));
  // Kubernetes takes some YAML that kpark can't parse, and a manifest with a typo is still someone's object.
  const first = (key: string): string | undefined =>
    document.text.match(new RegExp(`^[ \\t]+${key}:[ \\t]*["']?([\\w.:-]+)`, 'm'))?.[1];
  if (parsed instanceof Failure) return named(peekType(document.text), first('name'), first('namespace'));
  return objectsIn(parsed.data).flatMap(({ data }) => named(typeOf(data), nameOf(data), namespaceOf(data)));
}

export function describeObject(object: ObjectName): string {
  return `${object.kind} ${qualifiedName(object)}`;
}

function named(type: TypeMeta, name: string | undefined, namespace?: string): ObjectName[] {
  if (!isComplete(type) || !name) return [];
  return [{ kind: [type.kind, groupOf(type)].filter(Boolean).join('.'), name, namespace }];
}
