import { SERVING_NAMESPACE } from '../../base/knative/names.js';
import { readSavedList } from '../../cluster/api/saved-list.js';
import { checkSavedSettings, checkTicks, type DoctorCheck } from '../../cluster/doctor/checks.js';
import { checkCluster } from '../../cluster/doctor/io/examine.js';
import { readStateFile } from '../../disk/read/state-file.js';
import { EXIT, printReport } from '../output.js';
import { checkName, chosenNamespace, type Options } from './options.js';
import { withCluster } from './session.js';

export async function doctor(options: Options): Promise<void> {
  const knative = checkName('namespace', options.knativeNamespace ?? SERVING_NAMESPACE);
  const ticks = options.state === undefined ? [] : checkTicks(readStateFile(options.state), Date.now());
  if (options.from !== undefined)
    return show([...checkSavedSettings(readSavedList(options.from), knative), ...ticks], options);
  return withCluster(options, async (client, defaultNamespace) => {
    const apps = chosenNamespace(options, defaultNamespace);
    const dryRun = apps ?? checkName('namespace', defaultNamespace);
    return show([...(await checkCluster(client, { apps, dryRun, knative })), ...ticks], options);
  });
}

function show(checks: readonly DoctorCheck[], { output }: Options): void {
  printReport(output, { checks }, () => [
    ['CHECK', 'RESULT', 'MESSAGE'],
    ...checks.flatMap(({ name, result, message, fix }) => [
      [name, result, message],
      ...(fix ? [['', '', `fix: ${fix}`]] : []),
    ]),
  ]);
  if (checks.some(({ result }) => result === 'failed')) process.exitCode = EXIT.difference;
}
