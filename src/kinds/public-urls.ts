// Which apps answer at a public URL, as far as the input shows it.
import { fillUrl } from '../base/knative/references.js';
import { groupBy } from '../base/values.js';
import type { App } from './app.js';
import { isModelKind } from './kserve/model.js';

const URL_PARTS = /^(?:https?:\/\/)?((?:\$\{[^}]*\}|[^/:?#])*)(?::\d+)?([^?#]*)/i;

/** In lower case, and without a port or a final dot. It may hold placeholders, which `URL` would refuse. */
export function hostOf(url: string): string {
  return (URL_PARTS.exec(url)?.[1] ?? '').toLowerCase().replace(/\.$/, '');
}

/** Goes by the state file's `urlTemplate`, and by the `status.url` of an exported app. */
export function publicUrlFinder(apps: readonly App[], template: string | undefined): (url: string) => App[] {
  const urlsOf = (app: App, guessed?: string): string[] => {
    const byTemplate =
      template?.includes('{name}') && !isModelKind(app.kind)
        ? app.addresses.flatMap(
            ({ name, namespace = guessed }) => fillUrl(template, { name, namespace }) ?? [],
          )
        : [];
    return app.reportedUrl ? [...byTemplate, app.reportedUrl] : byTemplate;
  };
  const known = apps.flatMap((app) => urlsOf(app).map((url) => ({ app, url })));
  const byHost = groupBy(known, ({ url }) => hostOf(url));
  const withoutNamespace = apps.filter(({ namespace }) => namespace === undefined);

  return (url) => {
    const certain = (byHost.get(hostOf(url)) ?? []).filter((own) => isBelow(url, own.url));
    if (certain.length > 0) return certain.map(({ app }) => app);
    // An app whose manifest names no namespace may be deployed to any that the URL could name.
    return withoutNamespace
      .filter(({ addresses }) => addresses.some(({ name }) => url.includes(name)))
      .filter((app) =>
        namesIn(url).some((namespace) => urlsOf(app, namespace).some((own) => isBelow(url, own))),
      );
  };
}

function isBelow(url: string, base: string): boolean {
  const pathOf = (text: string): string => (URL_PARTS.exec(text)?.[2] ?? '').replace(/\/?$/, '/');
  return hostOf(url) === hostOf(base) && pathOf(url).startsWith(pathOf(base));
}

/** Each run of a URL's words that has only hyphens between them. */
function namesIn(url: string): string[] {
  return (url.match(/[a-z\d-]{1,253}/g) ?? []).flatMap((part) => {
    const words = part.split('-');
    return words.flatMap((_, start) =>
      words.slice(start).map((_, more) => words.slice(start, start + more + 1).join('-')),
    );
  });
}
