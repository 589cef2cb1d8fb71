import { ANNOTATION, FIELD_MANAGER } from '../../../base/knative/names.js';
import { servicesIn } from '../../api/collections.js';
import { readPage } from '../../api/list.js';
import { pathOf } from '../../api/paths.js';
import type { Client } from '../../api/transport/client.js';
import type { ApiRequest } from '../../api/transport/connection.js';
import { HTTP, hasStatus } from '../../api/transport/errors.js';
import { type LiveApp, revisionNamed } from '../../fleet/fleet.js';
import { lowering } from '../../fleet/lowered-scale.js';
import type { Service } from '../../fleet/service.js';
import type { RevisionFate } from '../../revisions/fates.js';
import { loweredMinScale } from '../../revisions/room.js';

/** Shorter than a read's, so that one Revision that can't be written doesn't hold up the rest. */
const WRITE_PATIENCE = 10_000;

/** Deletes or annotates one Revision, unless it or its Service has changed since they were read. */
export function writeRevision(
  client: Client,
  app: LiveApp,
  fate: RevisionFate,
): Promise<'done' | 'outdated'> {
  // The Service is read again before every try, since a release can land during a backoff.
  return client.retry(async () => {
    if (fate.shield !== 'add' && !(await isUnchanged(client, app.service))) return 'outdated';
    try {
      // An interruption lets a write finish, so that what happened can be reported.
      await client.connection.send(requestFor(fate, app), AbortSignal.timeout(WRITE_PATIENCE));
      return 'done';
    } catch (thrown) {
      if (hasStatus(thrown, HTTP.notFound)) return fate.action === 'delete' ? 'done' : 'outdated';
      if (hasStatus(thrown, HTTP.conflict)) return 'outdated';
      throw thrown;
    }
  }, WRITE_PATIENCE);
}

// The Service is listed by name, so that the account needs no permission to `get`.
async function isUnchanged(client: Client, { namespace, name, resourceVersion }: Service): Promise<boolean> {
  const services = servicesIn({ namespace, names: [name] });
  const { objects } = readPage(services, await client.send(services.request));
  return objects.some((current) => current.name === name && current.resourceVersion === resourceVersion);
}

function requestFor(fate: RevisionFate, app: LiveApp): ApiRequest {
  const { namespace, name, uid, resourceVersion, action, shield, minScale } = fate;
  const path = pathOf('Revision', namespace, name);
  if (action === 'delete') {
    const options = { preconditions: { uid, resourceVersion }, propagationPolicy: 'Background' };
    return { method: 'DELETE', path, body: { apiVersion: 'v1', kind: 'DeleteOptions', ...options } };
  }
  const revision = revisionNamed(app, name);
  const annotations = {
    ...(shield && { [ANNOTATION.noGc]: shield === 'add' ? 'true' : null }),
    ...(minScale &&
      revision &&
      (revision.lowered ?? lowering(JSON.parse(revision.template), loweredMinScale(app, revision)))),
  };
  const body = { metadata: { resourceVersion, annotations } };
  return { method: 'PATCH', path, query: { fieldManager: FIELD_MANAGER }, body };
}
