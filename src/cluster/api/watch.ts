import { setMaxListeners } from 'node:events';
import { qualifiedName } from '../../base/kube/object.js';
import { type DataMap, mapAt, textAt } from '../../base/values.js';
import type { Fleet } from '../fleet/fleet.js';
import { liveIdentityOf } from '../fleet/identity.js';
import type { LiveObject } from '../fleet/live-objects.js';
import { narrowToScope, type Scope } from '../fleet/scope.js';
import { type ApiCollection, collectionsIn } from './collections.js';
import { fleetFrom, type Listing, listIfAllowed } from './list.js';
import { Client } from './transport/client.js';
import { HTTP, hasStatus, httpFailure, Interrupted, RequestFailure, TimeLimit } from './transport/errors.js';
import { Pulse } from './watch-health.js';

/** One change brings several events, which are better judged together. */
const GATHERING_TIME = 25;
const RECONNECT_PAUSE = 200;

/**
 * Calls `onFleet` now, after each change, and every `heartbeat` milliseconds, until it returns 'enough'.
 * A signal or the timeout ends it without an error.
 * Each kind has a watch of its own, so one can lag behind another: read again before acting on a fleet.
 */
export async function followFleet(
  outer: Client,
  scope: Scope,
  heartbeat: number,
  onFleet: (fleet: Fleet) => Promise<'enough' | undefined> | undefined,
  onWatch?: (pulse: Pulse) => void,
): Promise<void> {
  const ending = new AbortController();
  const signal = AbortSignal.any([outer.limits.signal, ending.signal]);
  setMaxListeners(0, signal);
  const client = new Client(outer.connection, { ...outer.limits, signal });

  let answered = false;
  // A change aborts this, which cuts the wait for the heartbeat short.
  let quiet = new AbortController();
  const onChange = (): void => quiet.abort('changed');
  const mirrors = collectionsIn(scope)
    .flat()
    .map((collection) => new Mirror(client, collection, onChange));
  for (const { pulse } of mirrors) onWatch?.(pulse);

  try {
    await Promise.all(mirrors.map((mirror) => mirror.list()));
    answered = true;
    let failure: unknown;
    Promise.all(mirrors.map((mirror) => mirror.follow())).catch((thrown: unknown) => {
      failure = thrown;
      onChange();
    });

    while (!failure) {
      quiet = new AbortController();
      const fleet = narrowToScope(fleetFrom(mirrors.map((mirror) => mirror.current())), scope);
      if ((await onFleet(fleet)) === 'enough') return;
      await client.pause(heartbeat, quiet.signal);
      await client.pause(GATHERING_TIME);
    }
    throw failure;
  } catch (thrown) {
    // A timeout before the cluster has answered once is a failed request.
    const endsWell = answered || !(outer.limits.signal.reason instanceof TimeLimit);
    if (!(thrown instanceof Interrupted && endsWell)) throw thrown;
  } finally {
    ending.abort('ended');
  }
}

/** The objects of one collection, kept current. */
class Mirror {
  readonly pulse = new Pulse();
  private listing: Omit<Listing, 'objects'> = {};
  private objects = new Map<string, LiveObject>();
  private resourceVersion: string | undefined;

  constructor(
    private readonly client: Client,
    private readonly collection: ApiCollection,
    private readonly onChange: () => void,
  ) {}

  current(): Listing {
    return { ...this.listing, objects: [...this.objects.values()] };
  }

  async list(): Promise<void> {
    const { objects, ...rest } = await listIfAllowed(this.client, this.collection);
    this.listing = rest;
    this.objects = new Map(objects.map((object) => [qualifiedName(object), object]));
    this.resourceVersion = rest.resourceVersion;
    this.pulse.beat();
    this.onChange();
  }

  async follow(): Promise<void> {
    while (this.listing.isWatchable) {
      const ending = await this.client.retry(() => this.pulse.during(this.watchOnce()));
      await this.client.pause(RECONNECT_PAUSE);
      if (ending === 'expired') await this.list();
    }
    this.pulse.retire();
  }

  private async watchOnce(): Promise<'closed' | 'expired'> {
    const { path, query } = this.collection.request;
    const { resourceVersion } = this;
    const request = { path, query: { ...query, resourceVersion } };
    try {
      for await (const event of this.client.connection.watch(request, this.client.limits.signal)) {
        const object = mapAt(event, ['object']);
        if (event.type === 'ERROR') throw httpFailure('watching', path, Number(object.code), object);
        this.pulse.beat();
        if (event.type !== 'BOOKMARK') this.apply(object, event.type === 'DELETED');
        this.resourceVersion = textAt(object, ['metadata', 'resourceVersion']);
      }
      return 'closed';
    } catch (thrown) {
      // A 504 is the answer to a resourceVersion from the future, as after a restore from backup.
      if (hasStatus(thrown, HTTP.gone, HTTP.gatewayTimeout)) return 'expired';
      // A watch that was working starts its backoff afresh.
      const dropped = thrown instanceof RequestFailure && thrown.facts.status === undefined;
      if (dropped && this.resourceVersion !== resourceVersion) return 'closed';
      throw thrown;
    }
  }

  private apply(object: DataMap, deleted: boolean): void {
    const key = qualifiedName(liveIdentityOf(object));
    const current = deleted ? undefined : this.collection.read(object);
    if (current) this.objects.set(key, current);
    else this.objects.delete(key);
    this.onChange();
  }
}
