import { GIB, type ResourceRequests } from '../base/kube/resource-requests.js';

/** Core-hours, GiB-hours and GPU-hours. */
export interface ResourceHours {
  readonly cpu: number;
  readonly memory: number;
  readonly gpu: number;
}

/** The price of one of each. */
export type Prices = Partial<ResourceHours>;

export function resourceHours({ cpu, memory, gpu }: ResourceRequests, podHours: number): ResourceHours {
  return { cpu: cpu * podHours, memory: (memory / GIB) * podHours, gpu: gpu * podHours };
}

export function costOf(held: ResourceHours, { cpu = 0, memory = 0, gpu = 0 }: Prices): number {
  return held.cpu * cpu + held.memory * memory + held.gpu * gpu;
}
