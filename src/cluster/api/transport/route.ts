import { type ClientRequest, Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent, type RequestOptions } from 'node:https';
import tls, { type ConnectionOptions } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksProxyAgent } from 'socks-proxy-agent';
import { hostOf, type ProxySetting, proxyFromEnvironment } from './proxy.js';

const UNKNOWN_ISSUER = /SELF_SIGNED_CERT|UNABLE_TO_GET_ISSUER|UNABLE_TO_VERIFY_LEAF/;
const HOW_TO_TRUST = "Set NODE_EXTRA_CA_CERTS to a file with the certificate of the server's authority.";

/** Node.js has this since 22.15. */
const { getCACertificates } = tls as { getCACertificates?: (store: 'default' | 'system') => string[] };

export interface RouteSettings {
  /** The only certificates to trust, in place of the system's. */
  readonly authority?: Buffer | undefined;
  readonly insecure?: boolean | undefined;
  /** The name that the server's certificate has, if not the URL's. */
  readonly serverName?: string | undefined;
  /** In place of the environment's. */
  readonly proxy?: ProxySetting | undefined;
}

/** The way that kubectl would take to a server: through which proxy, and trusting whom. */
export interface Route {
  /** For `request` of node:http or node:https. They hold an agent that keeps its connections open. */
  readonly options: RequestOptions;
  /** The server and any proxy, without their passwords. */
  readonly title: string;
  /** The fix for a request that ended with this error code, where the route may be to blame. */
  readonly hintFor: (code: string) => string | undefined;
}

export function routeTo(url: URL, settings: RouteSettings = {}): Route {
  const { authority, insecure, serverName, proxy = proxyFromEnvironment(url) } = settings;
  const trust: ConnectionOptions = {
    // Go takes an intermediate authority for a root too. With the default roots, the option would lose
    // those of NODE_EXTRA_CA_CERTS.
    ...(authority ? { ca: authority, allowPartialTrustChain: true } : { ca: systemRoots() }),
    ...(insecure && { rejectUnauthorized: false }),
  };
  const options: RequestOptions = {
    ...trust,
    ...(serverName && { servername: serverName }),
    // Through a proxy, a server that is given by its address would be checked as "localhost".
    checkServerIdentity: (_, certificate) => tls.checkServerIdentity(serverName || hostOf(url), certificate),
    agent: agentFor(url, proxy?.url, trust),
  };

  function hintFor(code: string): string | undefined {
    if (UNKNOWN_ISSUER.test(code)) return authority ? undefined : HOW_TO_TRUST;
    if (!proxy || code.includes('CERT')) return undefined;
    const bypass = proxy.setBy.endsWith('_PROXY') ? `, or add ${hostOf(url)} to NO_PROXY` : '';
    return `Check the proxy that ${proxy.setBy} names${bypass}.`;
  }

  return { options, title: url.origin + (proxy ? ` through the proxy ${proxy.url.host}` : ''), hintFor };
}

function systemRoots(): string[] | undefined {
  return getCACertificates && [...getCACertificates('default'), ...getCACertificates('system')];
}

function agentFor(url: URL, proxy: URL | undefined, trust: ConnectionOptions): HttpAgent {
  const keepAlive = true;
  const isSecure = url.protocol === 'https:';
  if (!proxy) return isSecure ? new HttpsAgent({ keepAlive }) : new HttpAgent({ keepAlive });
  if (proxy.protocol.startsWith('socks')) {
    // With "socks5h" the proxy resolves the host name, as for kubectl. Often only the proxy can.
    return new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), { keepAlive });
  }
  if (!isSecure) return new HttpProxyAgent(proxy, { ...trust, keepAlive });
  return new HttpsProxyAgent(proxy, { ...trust, keepAlive }).on('proxyConnect', failIfRefused);
}

/** The agent would pass the proxy's 401 or 403 on as the server's own. */
function failIfRefused({ statusCode }: { statusCode: number }, request: ClientRequest): void {
  if (statusCode !== 200) request.destroy(new Error(`the proxy answered HTTP ${statusCode}`));
}
