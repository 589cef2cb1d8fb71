import { fail } from '../../base/diagnostics/diagnostic.js';
import type { Client } from '../../cluster/api/transport/client.js';
import { HTTP, RequestFailure } from '../../cluster/api/transport/errors.js';
import type { Prometheus } from './answer.js';
import { QUERY_RANGE, type ServiceAddress } from './flags.js';

/** Prometheus behind the API server's service proxy. */
export function connectByService(address: ServiceAddress, client: Client): Prometheus {
  const { namespace, service, port } = address;
  const name = `Prometheus at ${namespace}/${service}:${port}`;
  const path = `/api/v1/namespaces/${namespace}/services/${service}:${port}/proxy${QUERY_RANGE}`;
  const ending = client.limits.signal;
  return {
    name,
    redact: (said) => said,
    // Tried once: the proxy's 503 means that the Service has no such port or no pod, which waiting doesn't mend.
    queryRange: (query, signal) =>
      client.connection.send({ path, query }, AbortSignal.any([ending, signal])).catch((thrown: unknown) => {
        if (ending.aborted) throw client.interruption();
        if (thrown instanceof RequestFailure) explainRefusal(thrown, name, address);
        throw thrown;
      }),
  };
}

/** Returns if no answer came, since the failure then says enough. */
function explainRefusal(
  { facts }: RequestFailure,
  name: string,
  { namespace, service }: ServiceAddress,
): void {
  const { status, detail: said } = facts;
  if (status === undefined) return;
  const detail = `HTTP ${status}${said ? `: ${said}` : ''}`;
  if (status === HTTP.unauthorized || status === HTTP.forbidden) {
    const fix = `You need "get" on services/proxy in ${namespace}. If Prometheus wants a login of its own, give its URL and --prometheus-header.`;
    fail('prometheus-denied', `access to ${name} was denied (HTTP ${status})`, fix);
  }
  if (status === HTTP.notFound || status > HTTP.serverError) {
    const fix = `Check its name, port and pods with "kubectl describe service ${service} -n ${namespace}".`;
    fail('prometheus-unreachable', `the API server can't reach ${name}: ${detail}`, fix);
  }
  const fix = "Check that the port is Prometheus' own. Then try a shorter --since, and check its log.";
  fail('prometheus-failed', `${name} refused a query: ${detail}`, fix);
}
