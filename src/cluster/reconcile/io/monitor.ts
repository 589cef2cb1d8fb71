import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fail } from '../../../base/diagnostics/diagnostic.js';
import type { Pulse } from '../../api/watch-health.js';
import type { Fleet } from '../../fleet/fleet.js';
import { reportsOn } from '../../status/fleet-reports.js';
import type { Question } from '../../status/question.js';
import { formatMetrics } from '../metrics.js';
import type { RevisionOutcome } from '../outcome.js';

const ADDRESS = /^(?:\[(.+)\]|([^:]*)):(\d{1,5})$/;
const LAST_PORT = 65_535;
const TEXT = 'text/plain; version=0.0.4; charset=utf-8';

type Reply = readonly [status: number, body: string];

/** What a running reconciler shows of itself, to the kubelet and to Prometheus. */
export class Monitor {
  readonly watches: Pulse[] = [];
  /** As last seen. */
  fleet: Fleet | undefined;
  private deletions = 0;
  private failures = 0;

  constructor(private readonly question: Question) {}

  count({ action }: RevisionOutcome): void {
    if (action === 'deleted') this.deletions++;
    if (action === 'failed') this.failures++;
  }

  /** Serves until the signal, and returns the port. Without a host, the address is every one that the machine has. */
  async serve(address: string, signal: AbortSignal): Promise<number> {
    const [, ipv6, host, port] = ADDRESS.exec(address) ?? [];
    if (!(Number(port) <= LAST_PORT)) {
      fail('bad-usage', `--listen "${address}" isn't [HOST]:PORT`, 'Write it like :8080 or 127.0.0.1:8080.');
    }
    const server = createServer(({ url = '' }, response) => {
      const [status, body] = this.replyTo(url.replace(/\?.*/, ''));
      response.writeHead(status, { 'content-type': TEXT }).end(body);
    });
    server.listen({ host: ipv6 ?? (host || undefined), port: Number(port), signal });
    const fix = 'Choose a free port, and an address of this machine.';
    await once(server, 'listening').catch(({ code }: NodeJS.ErrnoException) =>
      fail('cannot-listen', `can't listen at ${address}: ${code}`, fix),
    );
    return (server.address() as AddressInfo).port;
  }

  private replyTo(path: string): Reply {
    if (path === '/metrics') return [200, this.metrics()];
    if (path !== '/livez' && path !== '/readyz') return [404, 'not found\n'];
    if (!this.watches.every(({ isAlive }) => isAlive)) return [503, 'a watch of the cluster is dead\n'];
    return path === '/readyz' && !this.fleet ? [503, 'still reading the cluster\n'] : [200, 'ok\n'];
  }

  private metrics(): string {
    const { fleet, deletions, failures } = this;
    const reports = fleet && reportsOn(fleet, this.question);
    const watchesAreUp = fleet !== undefined && this.watches.every(({ isAlive }) => isAlive);
    return formatMetrics({ reports, watchesAreUp, deletions, failures });
  }
}
