import { fleetOf } from '../../src/cluster/fleet/fleet.js';
import { remarksOn } from '../../src/cluster/status/remarks.js';
import { assessService } from '../../src/cluster/status/report.js';

/** The remarks on the first app among these objects, by name. */
export function remarksOf(items, unseen = []) {
  const [app] = fleetOf({ items, unseen }).apps;
  return remarksOn(app, assessService(app));
}
