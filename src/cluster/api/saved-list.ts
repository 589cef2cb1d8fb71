import { fail } from '../../base/diagnostics/diagnostic.js';
import { parseJson } from '../../base/json.js';
import { type Data, type DataMap, isList, isMap, textAt } from '../../base/values.js';
import { readTextFile } from '../../disk/read/text-file.js';
import { asItemOf } from '../../manifests/objects.js';
import { refuseJoinedObjects } from '../../manifests/refusals.js';
import { filledDocuments, type TextFile, withoutBom } from '../../yaml/document.js';
import { parseDocument } from '../../yaml/parse/parse.js';
import { type Fleet, fleetOf } from '../fleet/fleet.js';
import { narrowToScope, type Scope } from '../fleet/scope.js';

const HOW_TO_SAVE = 'Save one with "kubectl get ksvc,revisions,pods,domainmappings -o json".';

export function readSavedFleet(path: string, scope: Scope): Fleet {
  const items = readSavedList(path);
  // Every Service has a Revision, so such a list is of the Services alone.
  const isPartial = !items.some(({ kind }) => kind === 'Revision' || kind === 'Pod');
  return narrowToScope(fleetOf({ items, unseen: isPartial ? ['Pod'] : [] }), scope);
}

/** The objects in a file that kubectl wrote: lists, or single objects, as JSON or YAML. */
export function readSavedList(path: string): DataMap[] {
  const file = readTextFile(path);
  const documents = parseDocuments(file);
  if (documents.length === 0) fail('bad-snapshot', 'the file is empty', HOW_TO_SAVE, { file: file.path });
  return documents.flatMap(objectsOf).map((object, index) => {
    if (isObject(object)) return object;
    const cause = `item ${index + 1} isn't a Kubernetes object with apiVersion, kind and metadata.name`;
    return fail('bad-snapshot', cause, HOW_TO_SAVE, { file: file.path });
  });
}

// The runtime reads JSON quickest. The YAML parser takes all else, and explains bad JSON.
function parseDocuments(file: TextFile): Data[] {
  const json = parseJson(withoutBom(file.text));
  if (json !== undefined) return [json];
  return filledDocuments(file).map((document) => {
    const parsed = parseDocument(document);
    refuseJoinedObjects(parsed, () => true);
    return parsed.data;
  });
}

function objectsOf(document: Data): readonly Data[] {
  if (isList(document)) return document;
  if (!isMap(document) || !isList(document.items)) return [document];
  return document.items.map((data) => (isMap(data) ? asItemOf(document, data) : data));
}

function isObject(data: Data): data is DataMap {
  return [['apiVersion'], ['kind'], ['metadata', 'name']].every((path) => textAt(data, path));
}
