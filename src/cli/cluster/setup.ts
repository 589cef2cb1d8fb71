import { fail, isError } from '../../base/diagnostics/diagnostic.js';
import { CONFIG_AUTOSCALER, readFlag, SERVING_NAMESPACE, SETTING } from '../../base/knative/names.js';
import { HTTP, onStatus } from '../../cluster/api/transport/errors.js';
import {
  awaitOperator,
  findFlagHolder,
  flagWasOffWarnings,
  turnFlagOn,
} from '../../cluster/doctor/io/autoscaler-flag.js';
import { EXIT, note, print, printDiagnostics } from '../output.js';
import { type ClusterFlags, checkName } from './options.js';
import { withCluster } from './session.js';

export interface SetupOptions extends ClusterFlags {
  readonly apply?: boolean;
}

export async function setUpAutoscaler(options: SetupOptions): Promise<void> {
  const { apply, knativeNamespace, ...cluster } = options;
  const namespace = knativeNamespace === undefined ? undefined : checkName('namespace', knativeNamespace);
  // The usual fix for a refusal points to `doctor`, which doesn't check an administrator's rights.
  const fix = 'Run this as someone who has that right. With --knative-namespace, it is needed only there.';
  const ifForbidden = onStatus([HTTP.forbidden], ({ message }) => fail('forbidden', message, fix));
  if (apply) return applyFlag(namespace, cluster).catch(ifForbidden);
  if (Object.keys(cluster).length > 0)
    fail('bad-usage', 'without --apply, this command reaches no cluster', 'Add --apply.');
  const where = namespace ?? SERVING_NAMESPACE;
  const patch = JSON.stringify({ data: { [SETTING.allowZeroInitialScale]: 'true' } });
  print(`kubectl patch configmap ${CONFIG_AUTOSCALER} -n ${where} --type merge -p '${patch}'\n`);
  note('Nothing has changed. Run that command, or add --apply. Under the Knative Operator, use --apply.');
}

function applyFlag(namespace: string | undefined, options: ClusterFlags): Promise<void> {
  const { dryRun = false } = options;
  return withCluster(options, async (client) => {
    const holder = await findFlagHolder(client, namespace);
    const { title, field, value } = holder;
    if (readFlag(value)) print(`${title}: ${field.join('.')} is already on\n`);
    else {
      await turnFlagOn(client, holder, dryRun);
      print(`${title}: ${dryRun ? 'would set' : 'set'} ${field.join('.')} to "true"\n`);
      printDiagnostics(flagWasOffWarnings(holder));
    }
    if (dryRun) return;
    const findings = await awaitOperator(client, holder, () =>
      note('Waiting for the Knative Operator to pass it on.'),
    );
    printDiagnostics(findings);
    if (findings.some(isError)) process.exitCode = EXIT.difference;
  });
}
