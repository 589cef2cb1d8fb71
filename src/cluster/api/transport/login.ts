import type { RequestOptions } from 'node:https';
import { chooseContext, type KubeconfigChoice } from './kubeconfig.js';
import { type Route, routeTo } from './route.js';
import { isInsecure, routeSettingsOf, serverOf } from './server.js';
import { credentialReader, impersonationHeaders } from './user.js';

/** All that a kubeconfig's context says about a request. */
export interface Login {
  readonly server: URL;
  readonly namespace: string;
  /** For every request. */
  readonly headers: Readonly<Record<string, string[]>>;
  /** Reads the certificate authority afresh. */
  readonly route: () => Route;
  readonly credentials: () => Promise<RequestOptions>;
  /** Reads the same context afresh. */
  readonly again: () => Login;
}

export function loadLogin(choice: KubeconfigChoice): Login {
  const { name, cluster, user, namespace } = chooseContext(choice);
  const server = serverOf(cluster);
  // Plain HTTP is for `kubectl proxy`. Credentials aren't sent in the clear unless the kubeconfig says so.
  const mayIdentify = server.protocol === 'https:' || isInsecure(cluster);
  const login: Login = {
    server,
    namespace,
    headers: {
      ...(user && impersonationHeaders(user)),
      ...(cluster.fields['disable-compression'] !== true && { 'accept-encoding': ['gzip'] }),
    },
    route: () => routeTo(server, routeSettingsOf(cluster)),
    credentials: user && mayIdentify ? credentialReader(user, cluster) : async () => ({}),
    again() {
      const fresh = loadLogin({ kubeconfig: choice.kubeconfig, context: name });
      // Another cluster's credentials must never be sent to this one.
      return fresh.server.href === server.href ? fresh : login;
    },
  };
  return login;
}
