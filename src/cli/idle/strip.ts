// The week at a glance: one line for each app, from Monday to Sunday.
import type { Analysis } from '../../idle/report.js';
import type { Judgement } from '../../idle/verdict.js';
import { weekdayOf } from '../../idle/wall-clock.js';

const WEEKDAYS = ['MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT', 'SUN'];
const MARK = { mostly: '█', some: '▄', idle: '·', noPods: '_', noData: '?', outside: ' ' } as const;
const CELLS_PER_DAY = [24, 12, 8, 6, 4];
const FEWEST_CELLS = 3;

/** A strip that is narrower than this shows little. */
export const LEAST_ROOM = widthOf(4);

export const LEGEND = `${MARK.mostly} requests  ${MARK.some} a few  ${MARK.idle} idle pods  ${MARK.noPods} no pods  ${MARK.noData} no data`;

/** A heading, and a strip for each app, as fine as `room` columns allow. The weeks of a longer period lie on top of each other. */
export function stripsFor({ judgements, clock, period }: Analysis, room: number): string[] {
  const perDay = CELLS_PER_DAY.find((cells) => widthOf(cells) <= room) ?? FEWEST_CELLS;
  // Each cell of each day, with its slots.
  const days = WEEKDAYS.map(() => Array.from({ length: perDay }, (): number[] => []));
  for (const [slot, hour] of clock.hours.entries()) {
    days[weekdayOf(hour)]?.[Math.floor(((hour % 24) * perDay) / 24)]?.push(slot);
  }

  function markOf(slots: readonly number[], { watched, usage: { requested, pods } }: Judgement): string {
    if (slots.length === 0) return MARK.outside;
    const share = slots.filter((slot) => requested[slot]).length / slots.length;
    if (share > 0) return share >= 0.5 ? MARK.mostly : MARK.some;
    if (slots.some((slot) => period.dueMinutes[slot] && !watched[slot])) return MARK.noData;
    return slots.some((slot) => pods[slot]) ? MARK.idle : MARK.noPods;
  }

  const stripOf = (judgement: Judgement): string =>
    days.map((cells) => cells.map((slots) => markOf(slots, judgement)).join('')).join(' ');
  return [WEEKDAYS.map((day) => day.padEnd(perDay)).join(' '), ...judgements.map(stripOf)];
}

function widthOf(cellsPerDay: number): number {
  return (cellsPerDay + 1) * WEEKDAYS.length - 1;
}
