// Fails if an import in src/ points the wrong way. docs/development/architecture.md says what each layer is for.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A layer imports only from the rows above its own. */
const LAYERS = [
  ['base'],
  ['yaml'],
  ['manifests'],
  ['state'],
  ['kinds'],
  ['render'],
  ['disk'],
  ['output'],
  ['repo', 'cluster/fleet'],
  ['stop', 'plan', 'hosts', 'cluster/api', 'cluster/revisions'],
  ['cluster/status'],
  ['cluster/reconcile', 'cluster/doctor', 'idle'],
  ['cli', 'index.ts'],
];

/** The code that touches the disk, the network, the clock or the environment. biome.json has the same list. */
const EDGE = /^(?:disk|repo|cluster\/api|hosts|cli)\/|\/io\//;

/** Packages that stay behind one layer. */
const WRAPPED = { yaml: 'yaml', commander: 'cli', '@kubernetes': 'cluster/api' };

const IMPORT = /(?:\bfrom |\bimport[ (])'([^']+)'/g;
const layerOf = (path) => LAYERS.flat().find((layer) => `${path}/`.startsWith(`${layer}/`));
const rankOf = (layer) => LAYERS.findIndex((row) => row.includes(layer));

function isAllowed(file, specifier) {
  const from = layerOf(file);
  if (!specifier.startsWith('.')) return (WRAPPED[specifier.split('/')[0]] ?? from) === from;
  const imported = join(dirname(file), specifier);
  const to = layerOf(imported);
  if (to === undefined || (EDGE.test(imported) && !EDGE.test(file))) return false;
  return to === from || rankOf(to) < rankOf(from);
}

for (const file of readdirSync('src', { recursive: true }).filter((path) => path.endsWith('.ts'))) {
  for (const [, specifier] of readFileSync(join('src', file), 'utf8').matchAll(IMPORT)) {
    if (isAllowed(file, specifier)) continue;
    console.error(`${join('src', file)}: this layer may not import ${specifier}`);
    process.exitCode = 1;
  }
}
