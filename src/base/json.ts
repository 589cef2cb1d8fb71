import { type Data, isMap } from './values.js';

/** Undefined for a text that isn't JSON. The parser's message is dropped, since it quotes the text, which may be secret. */
export function parseJson(text: string): Data | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON with sorted keys, so that equal data gives equal text. */
export function canonicalJson(data: Data): string {
  return JSON.stringify(data, (_key, value: Data) =>
    isMap(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}
