import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Diagnostic, error, fail } from '../../base/diagnostics/diagnostic.js';
import { fromHere } from '../../disk/paths.js';
import { roughText } from '../../disk/read/text-file.js';
import { runProgram } from '../../disk/run-program.js';
import type { BuildSettings } from '../../state/types.js';
import { type Overlay, PATCH_FIELD, type Reference } from './kustomization.js';
import { builderMessage } from './message.js';

const PROGRAMS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;

const SECRET = /secretGenerator|kind["']?\s*:\s*["']?Secret|valuesInline|valuesFile/i;
export const CIPHERTEXT = 'ENC[AES256_GCM,';

/** By default a small build spends a seventh of its time collecting garbage. A large one needs the memory more. */
const FOR_SMALL_BUILDS = { GOGC: '400' };
const SMALL_BUILD_BYTES = 200_000;

export async function buildKustomization(
  folder: string,
  { enableHelm, loadRestrictor }: NonNullable<BuildSettings['kustomize']>,
  overlay: Overlay,
): Promise<string> {
  const flags = [
    ...(enableHelm ? ['--enable-helm'] : []),
    ...(loadRestrictor ? ['--load-restrictor=LoadRestrictionsNone'] : []),
  ];
  const env = isSmall(overlay) ? { ...FOR_SMALL_BUILDS, ...process.env } : undefined;
  for (const [program, verb] of PROGRAMS) {
    // An absolute path can't be taken for a flag or a remote repository.
    const ran = await runProgram(program, [verb, ...flags, resolve(folder)], { env });
    if (ran.outcome === 'done') return ran.stdout;
    if (ran.outcome === 'not-installed') continue;
    const cause = `${program} ${verb} failed: ${builderMessage(ran.said, holdsSecrets(overlay))}`;
    const fix = optionFor(ran.said) ?? `Run "${program} ${verb}" on the folder, and correct what it reports.`;
    fail('kustomize-failed', cause, fix, { file: folder });
  }
  const cause = 'the folder has a kustomization, but neither kustomize nor kubectl is on PATH';
  const fix = 'Install one of them, or pipe the built manifests into "kpark render -".';
  return fail('kustomize-failed', cause, fix, { file: folder });
}

/** Flux decrypts a SOPS patch or env file before it builds. A build scatters the file's SOPS metadata, so nothing can afterwards. */
export function encryptedSources({ references }: Overlay): Diagnostic[] {
  const isTakenApart = ({ field, isInSecretGenerator }: Reference): boolean =>
    isInSecretGenerator ? field.startsWith('env') : PATCH_FIELD.test(field);
  const cause =
    'kustomize would build this SOPS file without decrypting it, so the cluster would get ciphertext';
  const fix =
    'Encrypt a whole Secret manifest and list it under resources, or move this into a kustomization that kpark does not render.';
  return references
    .filter((reference) => isTakenApart(reference) && roughText(reference.path).includes(CIPHERTEXT))
    .map(({ path }) => error('encrypted-source', cause, fix, { file: fromHere(path) }));
}

function isSmall({ references, charts }: Overlay): boolean {
  const sizes = references.map(({ path }) => (existsSync(path) ? statSync(path).size : SMALL_BUILD_BYTES));
  return charts.length === 0 && sizes.reduce((sum, size) => sum + size, 0) < SMALL_BUILD_BYTES;
}

function optionFor(said: string): string | undefined {
  const inSource = (option: string): string =>
    `Put "source: {kustomize: {${option}}}" in the spec of this folder's state file.`;
  if (/plugins disabled.*DesiredState/s.test(said))
    return 'kpark builds without plugins. Name the manifests in place of the folder; for stop and start, with --path FILE.';
  if (said.includes('--enable-helm')) return inSource('enableHelm: true');
  return /security; file .* is not in or below/.test(said) ? inSource('loadRestrictor: none') : undefined;
}

function holdsSecrets({ references, files }: Overlay): boolean {
  const hasRemote = references.some(({ written }) => /:\/\/|^git@|^github\.com/.test(written));
  return hasRemote || files.some((path) => SECRET.test(roughText(path)));
}
