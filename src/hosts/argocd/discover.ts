import { lstatSync } from 'node:fs';
import { gitRoot } from '../../disk/git.js';
import { realLocation } from '../../disk/paths.js';
import { STATE_FILE } from '../../disk/read/state-file.js';
import { nearestStateFile } from '../../repo/discover/state-choice.js';
import { hasOurParameter } from './parameters.js';

// Argo CD unpacks each request's copy of the repository into <work folder>/_cmp_server/<random name>.
const ARGOCD_COPY = /^.*?\/_cmp_server\/[^/]+/;

/**
 * The top of the repository that holds `folder`, a real path. ARGOCD_APP_SOURCE_PATH can't tell: it is
 * deeper than the folder when it passes through a link, or when Argo CD sends only part of the repository.
 */
export function repositoryRoot(folder: string): string {
  return ARGOCD_COPY.exec(folder)?.[0] ?? gitRoot(folder) ?? folder;
}

/**
 * Whether the Application in the current folder is ours. Nothing is read or checked here: Argo CD takes a
 * failed discovery for a no, and then applies the sources, which starts every app.
 */
export function isOurApplication({ ARGOCD_APP_PARAMETERS: parameters }: NodeJS.ProcessEnv): boolean {
  if (lstatSync(STATE_FILE, { throwIfNoEntry: false })) return true;
  // Argo CD sets the variable only for an Application that asks for a plugin. Any other keeps its own tool,
  // since a state file above may well stand over charts and folders that have nothing to do with kpark.
  if (parameters === undefined) return false;
  return (
    nearestStateFile('.', repositoryRoot(realLocation('.'))) !== undefined || hasOurParameter(parameters)
  );
}
