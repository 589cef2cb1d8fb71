import { type Data, listAt, mapAt, textAt, valueAt } from '../values.js';

/** What the scheduler sets aside: CPU in cores, memory in bytes, and whole GPUs. */
export interface ResourceRequests {
  readonly cpu: number;
  readonly memory: number;
  readonly gpu: number;
}

const NO_REQUESTS: ResourceRequests = { cpu: 0, memory: 0, gpu: 0 };
export const GIB = 2 ** 30;
const MIB = 2 ** 20;

/** The names of the device plugins. A slice of a GPU counts as one, as it does for the scheduler. */
const GPU = /\/gpu(?:\.shared)?$|^nvidia\.com\/mig-|^gpu\.intel\.com\/(?:i915|xe)$/;
const QUANTITY = /^\+?((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)(?:([KMGTPE])i|([numkMGTPE]))?$/;

/** What one pod of this spec requests. A limit stands for a missing request. */
export function podRequests(podSpec: Data | undefined): ResourceRequests {
  let sidecars = NO_REQUESTS;
  let whileStarting = NO_REQUESTS;
  for (const container of listAt(podSpec, ['initContainers'])) {
    const withSidecars = sumRequests([sidecars, containerRequests(container)]);
    if (textAt(container, ['restartPolicy']) === 'Always') sidecars = withSidecars;
    else whileStarting = combine([whileStarting, withSidecars], Math.max);
  }
  const whileRunning = sumRequests([sidecars, ...listAt(podSpec, ['containers']).map(containerRequests)]);
  const peak = combine([whileStarting, whileRunning], Math.max);

  // A request of the whole pod replaces the containers'. Its limit counts only if nothing else does.
  const own = requestsIn(mapAt(podSpec, ['resources', 'requests']));
  const limit = requestsIn(mapAt(podSpec, ['resources', 'limits']));
  const pod = combine([own, peak, limit], (first, second) => first || second);
  return sumRequests([pod, requestsIn(mapAt(podSpec, ['overhead']))]);
}

export function sumRequests(all: readonly ResourceRequests[]): ResourceRequests {
  return combine(all, (a, b) => a + b);
}

/** Such as "250m CPU, 512Mi, 1 GPU", or "-" for nothing. */
export function formatRequests({ cpu, memory, gpu }: ResourceRequests): string {
  const cores = cpu < 1 ? `${Math.round(cpu * 1000)}m` : hundredths(cpu);
  const bytes = memory < GIB ? `${Math.ceil(memory / MIB)}Mi` : `${hundredths(memory / GIB)}Gi`;
  return (
    [cpu && `${cores} CPU`, memory && bytes, gpu && `${hundredths(gpu)} GPU`].filter(Boolean).join(', ') ||
    '-'
  );
}

function containerRequests(container: Data): ResourceRequests {
  const resources = mapAt(container, ['resources']);
  return requestsIn({ ...mapAt(resources, ['limits']), ...mapAt(resources, ['requests']) });
}

function requestsIn(amounts: Readonly<Record<string, Data>>): ResourceRequests {
  const amountOf = (name: string): number => readQuantity(valueAt(amounts, [name]));
  const gpus = Object.keys(amounts).filter((name) => GPU.test(name));
  return {
    cpu: amountOf('cpu'),
    memory: amountOf('memory'),
    gpu: gpus.reduce((sum, name) => sum + amountOf(name), 0),
  };
}

/** 0 for what isn't a Kubernetes quantity, which the API server would have refused. */
function readQuantity(quantity: Data | undefined): number {
  const [, amount = 0, binary, decimal = ' '] = QUANTITY.exec(String(quantity)) ?? [];
  if (binary) return Number(amount) * 1024 ** ' KMGTPE'.indexOf(binary);
  return Number(amount) * 1000 ** ('num kMGTPE'.indexOf(decimal) - 3);
}

function combine(
  all: readonly ResourceRequests[],
  merge: (a: number, b: number) => number,
): ResourceRequests {
  const total = (name: keyof ResourceRequests): number =>
    all.reduce((sum, each) => merge(sum, each[name]), 0);
  // Kubernetes counts in thousandths of a core, and 0.1 + 0.2 must be 0.3.
  return {
    cpu: Math.round(total('cpu') * 1000) / 1000,
    memory: Math.round(total('memory')),
    gpu: total('gpu'),
  };
}

export function hundredths(amount: number): number {
  return Number(amount.toFixed(2));
}
