import { warning } from '../../base/diagnostics/diagnostic.js';
import type { Fleet } from '../fleet/fleet.js';
import { namesOf } from '../fleet/identity.js';
import { narrowToScope, type Paging, type Scope } from '../fleet/scope.js';
import { type ApiCollection, belongingsIn, collectionsIn, servicesIn } from './collections.js';
import { fleetFrom, type Listing, listIfAllowed, listPage, type Page } from './list.js';
import type { Client } from './transport/client.js';
import { HTTP, onStatus } from './transport/errors.js';

export async function readFleet(client: Client, scope: Scope): Promise<Fleet> {
  const [belongings, apps] = collectionsIn(scope);
  const listings = [...(await readAll(client, belongings)), ...(await readAll(client, apps))];
  return narrowToScope(fleetFrom(listings), scope);
}

/** One page of Knative Services. They are read before their Revisions, so the result must not decide a deletion. */
export async function readFleetPage(
  client: Client,
  scope: Scope,
  paging: Paging,
): Promise<Fleet & Pick<Page, 'next'>> {
  const startOver = (): Promise<Page> => {
    const message = 'the --continue token has expired, so this is the first page again';
    client.limits.warn(warning('list-restarted', message, 'Ask for each page within a few minutes.'));
    return listPage(client, servicesIn(scope), { limit: paging.limit });
  };
  const page = await listPage(client, servicesIn(scope), paging).catch(onStatus([HTTP.gone], startOver));
  const names = [...new Set(namesOf(page.objects))];
  const belongings = await readAll(client, belongingsIn({ namespace: scope.namespace, names }));
  return { ...fleetFrom([...belongings, page]), strays: [], next: page.next };
}

function readAll(client: Client, collections: readonly ApiCollection[]): Promise<Listing[]> {
  return Promise.all(collections.map((collection) => listIfAllowed(client, collection)));
}
