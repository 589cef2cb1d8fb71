// What the Secrets of a text give away to whoever reads it.
import { attempt, Failure } from '../../base/diagnostics/diagnostic.js';
import { nameOf } from '../../base/kube/object.js';
import { type DataMap, isSingleValue, mapAt } from '../../base/values.js';
import { objectsIn } from '../../manifests/objects.js';
import { filledDocuments } from '../../yaml/document.js';
import { parseDocument } from '../../yaml/parse/parse.js';
import { CIPHERTEXT } from '../build/kustomize.js';

/** One unencrypted value of a Secret, decoded. */
export interface SecretValue {
  readonly secret: string;
  readonly text: string;
}

const SECRET_KIND = /kind["']?\s*:\s*["']?Secret(?:List)?\b/;

export function secretValuesIn(text: string): SecretValue[] {
  if (!SECRET_KIND.test(text)) return [];
  return filledDocuments({ path: '', text })
    .filter((document) => SECRET_KIND.test(document.text))
    .flatMap((document) => {
      const parsed = attempt(() => parseDocument(document));
      // Kubernetes takes some YAML that kpark can't parse, so all of it counts.
      if (parsed instanceof Failure) return { secret: '?', text: document.text };
      const objects = objectsIn(parsed.data).map(({ data }) => data);
      return objects.filter(({ kind }) => kind === 'Secret').flatMap(valuesOf);
    })
    .filter((value) => value.text.trim() !== '' && !value.text.includes(CIPHERTEXT));
}

function valuesOf(secret: DataMap): SecretValue[] {
  const textsIn = (field: string): string[] =>
    Object.values(mapAt(secret, [field])).map((value) => (isSingleValue(value) ? String(value) : ''));
  const decoded = textsIn('data').map((text) =>
    text.startsWith(CIPHERTEXT) ? text : Buffer.from(text, 'base64').toString(),
  );
  return [...decoded, ...textsIn('stringData')].map((text) => ({ secret: nameOf(secret), text }));
}
