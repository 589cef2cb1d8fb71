// The Revisions that a start will route to by name, as far as the Service's restore record tells.
import { recordedTemplateName } from '../../kinds/knative-service/stopped-name.js';
import { recordedPins } from '../../kinds/knative-service/traffic.js';
import { type LiveApp, ownsRevision } from '../fleet/fleet.js';
import { namesOf, notTerminating } from '../fleet/identity.js';
import type { Revision } from '../fleet/revision.js';
import type { Service } from '../fleet/service.js';

/** A pin with an unfilled placeholder matches each Revision whose name begins with the text before it. */
export function isPinnedForStart(service: Service, { name, mark }: Revision): boolean {
  return pinsOf(service).some((pin) =>
    pin.includes('$') ? mark !== 'stop' && name.startsWith(pin.slice(0, pin.indexOf('$'))) : pin === name,
  );
}

export function missingPinsOf({ service, revisions }: LiveApp): string[] {
  const present = notTerminating(revisions).filter((revision) => ownsRevision(service, revision));
  // A start creates the template's own Revision.
  const available = new Set([templateNameAfterStart(service), ...namesOf(present)]);
  return [...new Set(pinsOf(service))].filter((pin) => !available.has(pin) && !pin.includes('$'));
}

export function templateNameAfterStart({ record, templateName }: Service): string | undefined {
  return (typeof record === 'object' && recordedTemplateName(record)) || templateName;
}

function pinsOf({ record }: Service): string[] {
  return typeof record === 'object' ? recordedPins(record) : [];
}
