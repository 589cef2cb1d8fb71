// The tests that otherwise run with stand-ins, with the real kustomize and Helm.
import { useRealBuilders } from '../support/git-repository.js';

useRealBuilders();
await import('../repo/removal.property.test.js');
await import('../repo/switch.property.test.js');
await import('../repo/stop.property.test.js');
await import('../repo/removal.test.js');
await import('../repo/reading.test.js');
await import('../repo/charts.test.js');
await import('../repo/helm-release-charts.test.js');
await import('../plan/moves.test.js');
