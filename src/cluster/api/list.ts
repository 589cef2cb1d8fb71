import { fail, warning } from '../../base/diagnostics/diagnostic.js';
import { type DataMap, isList, isMap, isPresent, listAt, textAt } from '../../base/values.js';
import type { KindApi } from '../../kinds/live/facts.js';
import { assembleFleet, type Fleet, type UnseenKind } from '../fleet/fleet.js';
import { namesOf } from '../fleet/identity.js';
import type { LiveObject } from '../fleet/live-objects.js';
import { narrowToScope, type Paging, type Scope } from '../fleet/scope.js';
import { type ApiCollection, belongingsIn, collectionsIn, servicesIn } from './collections.js';
import type { Client } from './transport/client.js';
import { HTTP, hasStatus, onStatus } from './transport/errors.js';

const PAGE_SIZE = 500;
const MOST_RESTARTS = 5;

interface Page<T = LiveObject> {
  readonly objects: T[];
  /** Where a watch of this list begins. */
  readonly resourceVersion: string | undefined;
  /** The token for the next page, if there is one. */
  readonly next: string | undefined;
}

type FleetPage = Pick<Page, 'next'> & { readonly fleet: Fleet };

/** A whole list. If it is forbidden, or the cluster has no such kind, it is empty and not `isWatchable`. */
export interface Listing {
  readonly objects: readonly LiveObject[];
  readonly resourceVersion?: string | undefined;
  readonly isWatchable?: boolean;
  readonly unseen?: readonly UnseenKind[];
}

export async function readFleet(client: Client, scope: Scope): Promise<Fleet> {
  const [belongings, apps] = collectionsIn(scope);
  const listings = [...(await readAll(client, belongings)), ...(await readAll(client, apps))];
  return narrowToScope(fleetFrom(listings), scope);
}

/** One page of Knative Services. They are read before their Revisions, so the result must not decide a deletion. */
export async function readFleetPage(client: Client, scope: Scope, paging: Paging): Promise<FleetPage> {
  const startOver = (): Promise<Page> => {
    const message = 'the --continue token has expired, so this is the first page again';
    client.limits.warn(warning('list-restarted', message, 'Ask for each page within a few minutes.'));
    return listPage(client, servicesIn(scope), { limit: paging.limit });
  };
  const page = await listPage(client, servicesIn(scope), paging).catch(onStatus([HTTP.gone], startOver));
  const names = [...new Set(namesOf(page.objects))];
  const belongings = await readAll(client, belongingsIn({ namespace: scope.namespace, names }));
  return { fleet: { ...fleetFrom([...belongings, page]), strays: [] }, next: page.next };
}

function readAll(client: Client, collections: readonly ApiCollection[]): Promise<Listing[]> {
  return Promise.all(collections.map((collection) => listIfAllowed(client, collection)));
}

export async function listIfAllowed(client: Client, collection: ApiCollection): Promise<Listing> {
  const { unseenIfForbidden: unseen, mayBeUnknown } = collection;
  try {
    return { ...(await listAll(client, collection)), isWatchable: true };
  } catch (thrown) {
    if (unseen && hasStatus(thrown, HTTP.forbidden)) return { objects: [], unseen };
    if (mayBeUnknown && hasStatus(thrown, HTTP.notFound)) return { objects: [] };
    throw thrown;
  }
}

export function fleetFrom(listings: readonly Listing[]): Fleet {
  const objects = listings.flatMap((listing) => listing.objects);
  const unseen = listings.flatMap((listing) => listing.unseen ?? []);
  return assembleFleet(objects, unseen);
}

export async function listAll<T>(client: Client, collection: ApiCollection<T>): Promise<Page<T>> {
  for (let restarts = 0; ; restarts++) {
    try {
      const pages = [await listPage(client, collection, {})];
      for (let token = pages[0]?.next; token; token = pages.at(-1)?.next) {
        pages.push(await listPage(client, collection, { continue: token }));
      }
      const objects = pages.flatMap((page) => page.objects);
      return { objects, resourceVersion: pages[0]?.resourceVersion, next: undefined };
    } catch (thrown) {
      // The token expired. Pages from two moments could leave an object out, so all are read again.
      if (!hasStatus(thrown, HTTP.gone) || restarts === MOST_RESTARTS) throw thrown;
    }
  }
}

async function listPage<T>(client: Client, collection: ApiCollection<T>, paging: Paging): Promise<Page<T>> {
  const query = { ...collection.request.query, limit: paging.limit ?? PAGE_SIZE, continue: paging.continue };
  return readPage(collection, await client.read({ ...collection.request, query }));
}

/** Asks the discovery API. The kinds are of one group and version. */
export async function isServed(client: Client, ...kinds: [KindApi, ...KindApi[]]): Promise<boolean> {
  const discovery = await client.readIfPresent(`/apis/${kinds[0].group}/${kinds[0].version}`);
  const served = listAt(discovery, ['resources']).map((resource) => textAt(resource, ['name']));
  return kinds.every(({ plural }) => served.includes(plural));
}

export function readPage<T>({ request, read }: ApiCollection<T>, list: DataMap): Page<T> {
  // Taken as an empty list, this would make every stopped app look free of pods.
  if (list.items !== null && !isList(list.items)) {
    const fix = "Check the context's server address.";
    fail('request-failed', `the answer to ${request.path} isn't a list`, fix);
  }
  return {
    objects: (list.items ?? []).filter(isMap).map(read).filter(isPresent),
    resourceVersion: textAt(list, ['metadata', 'resourceVersion']),
    next: textAt(list, ['metadata', 'continue']) || undefined,
  };
}
