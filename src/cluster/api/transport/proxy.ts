// Which proxy kubectl would use. `proxy-from-env` follows curl, so this file adds where Go differs.
import { BlockList, isIP } from 'node:net';
import { getProxyForUrl } from 'proxy-from-env';
import type { Code } from '../../../base/diagnostics/codes.js';
import { fail } from '../../../base/diagnostics/diagnostic.js';

export interface ProxySetting {
  readonly url: URL;
  /** The variable or field that named it. */
  readonly setBy: string;
}

const LOOPBACK = ['127.0.0.0/8', '::1/128'];

export function readProxy(text: string, setBy: string, code: Code): ProxySetting {
  if (/^(https?|socks5h?):\/\//.test(text) && URL.canParse(text)) return { url: new URL(text), setBy };
  // The text isn't shown, since it may hold a password.
  const hint = 'Write it like http://proxy.example.com:3128.';
  return fail(code, `${setBy} isn't an https://, http:// or socks5:// URL`, hint);
}

export function proxyFromEnvironment(url: URL): ProxySetting | undefined {
  const setBy = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const text = variable(setBy);
  if (!text || isExempt(url)) return undefined;
  return readProxy(text.includes('://') ? text : `http://${text}`, setBy, 'bad-proxy');
}

/** The host as a socket or a certificate names it: an IPv6 address has no brackets. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

function isExempt(url: URL): boolean {
  const host = hostOf(url);
  const isListed = (name: string): boolean => !getProxyForUrl(`${url.protocol}//${name}:${url.port}`);
  if (isIP(host)) return isListed(url.hostname) || exemptAddresses().check(host, familyOf(host));
  // A listed domain covers every name below it.
  const labels = host.split('.');
  return host === 'localhost' || labels.some((_, start) => isListed(labels.slice(start).join('.')));
}

function exemptAddresses(): BlockList {
  const list = new BlockList();
  for (const entry of [...LOOPBACK, ...variable('NO_PROXY').split(',')]) {
    const [address = '', bits] = entry.trim().split('/');
    const widest = isIP(address) === 6 ? 128 : 32;
    const prefix = bits === undefined ? widest : Number.parseInt(bits, 10);
    if (isIP(address) && prefix >= 0 && prefix <= widest) list.addSubnet(address, prefix, familyOf(address));
  }
  return list;
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}

function variable(name: string): string {
  return process.env[name] || process.env[name.toLowerCase()] || '';
}
