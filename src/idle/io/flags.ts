// Reads the `--prometheus` flags. No message quotes the address or a header, since they can hold credentials.
import { fail } from '../../base/diagnostics/diagnostic.js';

export interface UrlAddress {
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
}

export interface ServiceAddress {
  readonly namespace: string;
  readonly service: string;
  readonly port: string;
}

export const QUERY_RANGE = '/api/v1/query_range';

const SERVICE = /^([a-z0-9-]+)\/([a-z0-9-]+):([a-z0-9-]+)$/;
const HEADER = /^([\w!#$%&'*+.^`|~-]+):([\t\x20-\x7e]*)$/;
const MATCHER = String.raw`\s*[a-zA-Z_]\w*\s*(?:=~?|![=~])\s*(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')\s*`;
const MATCHERS = new RegExp(`^${MATCHER}(?:,${MATCHER})*$`);

export function readAddress(where: string, headers: readonly string[]): UrlAddress | ServiceAddress {
  if (/^https?:\/\//i.test(where) && URL.canParse(where)) {
    return { url: new URL(where), headers: Object.fromEntries(headers.map(readHeader)) };
  }
  const [, namespace, service, port] = SERVICE.exec(where) ?? [];
  if (!namespace || !service || !port) {
    const fix = 'Write it like https://prometheus.example.com or monitoring/prometheus-operated:9090.';
    fail('bad-usage', '--prometheus is neither a URL nor NAMESPACE/SERVICE:PORT', fix);
  }
  if (headers.length > 0) {
    const fix = 'Give a URL, such as one that "kubectl port-forward" opens, or leave out the header.';
    fail('bad-usage', "--prometheus-header isn't sent through the API server", fix);
  }
  return { namespace, service, port };
}

function readHeader(header: string, index: number): [string, string] {
  const [, name, value] = HEADER.exec(header.trim()) ?? [];
  if (name && value?.trim()) return [name.toLowerCase(), value.trim()];
  const fix = 'Write it like "Authorization: Bearer TOKEN", on one line and in ASCII.';
  return fail('bad-usage', `--prometheus-header number ${index + 1} isn't a name, a colon and a value`, fix);
}

/** Label matchers without their braces. Anything else is refused, since it would become part of each query. */
export function readSelector(text: string): string {
  const matchers = text.trim().replace(/^\{(.*)\}$/s, '$1');
  if (MATCHERS.test(matchers)) return matchers;
  const fix = `Write it like 'cluster="live"' or 'cluster="live",region=~"eu-.*"', with both kinds of quotes.`;
  return fail('bad-usage', `--prometheus-selector ${text} isn't a list of label matchers`, fix);
}
