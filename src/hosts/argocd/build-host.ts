// What the plugin lets a repository's author build, and what it tells Helm of the Application.
import { existsSync, lstatSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { fail, type Place } from '../../base/diagnostics/diagnostic.js';
import { fromHere, isInside, realLocation } from '../../disk/paths.js';
import { pathsIn } from '../../disk/read/walk.js';
import type { BuildHost } from '../../repo/build/choose.js';

/** Set on the sidecar. An Application can't: Argo CD puts ARGOCD_ENV_ before the names of its variables. */
const CONSENT = 'KPARK_KUSTOMIZE_OPTIONS';
const SKIP_MARK = '+argocd:skip-file-rendering';

export function buildHost(root: string, env: NodeJS.ProcessEnv): BuildHost {
  const allowed = (env[CONSENT] ?? '').split(/[\s,]+/);
  return {
    root,
    confine: (folder, path, file) => requireInside(root, folder, path, { file }),
    confineLinks: (folder) => requireLinksInside(root, folder),
    allow(options, file) {
      const [option] =
        Object.entries(options).find(([name, value]) => value && !allowed.includes(name)) ?? [];
      if (option === undefined) return;
      const fix = `Whoever runs Argo CD can list it in the variable ${CONSENT} of the plugin's sidecar.`;
      fail('option-not-allowed', `the sidecar doesn't allow the kustomize option ${option}`, fix, { file });
    },
    // An Application outside Argo CD's own namespace is called namespace_name.
    helmRelease: env.ARGOCD_APP_NAME?.split('_').at(-1) || undefined,
    apiVersions: env.KUBE_API_VERSIONS ? env.KUBE_API_VERSIONS.split(',') : undefined,
    kubeVersion: env.KUBE_VERSION?.replace(/\+$/, '') || undefined,
    // A chart's schema can refer to any file or URL.
    helmFlags: ['--skip-schema-validation'],
    skips: (text) => text.includes(SKIP_MARK),
  };
}

/** Fails unless `path`, taken from `folder`, stays under `root`, both as written and through any links. */
export function requireInside(root: string, folder: string, path: string, place?: Place): void {
  const target = resolve(folder, path);
  // As written first, so that the answer never depends on what exists outside.
  if (!isAbsolute(path) && isInside(root, target) && isInside(root, realLocation(target))) return;
  const fix = 'Use a relative path to something that is committed in this repository.';
  fail('unsafe-path', `${JSON.stringify(path)} leads out of the repository`, fix, place);
}

// Helm follows every link in a chart, and a template can print any of its files.
function requireLinksInside(root: string, start: string): void {
  const folders = new Set([realLocation(start)]);
  for (const folder of folders) {
    const links = pathsIn(folder).filter((path) => lstatSync(path).isSymbolicLink() && existsSync(path));
    for (const link of links) {
      requireInside(root, folder, relative(folder, link), { file: fromHere(link) });
      folders.add(realLocation(link));
    }
  }
}
