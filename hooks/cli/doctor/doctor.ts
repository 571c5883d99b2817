import { KubeError, type KubeApi } from '../../cluster/kube-api.js';
import { redact } from '../../control-plane/transport.js';
import type { Exposure } from '../../model/generated.js';
import { loadSettings } from '../../settings/settings.js';
import { SOURCES } from '../../sources/registry.js';
import { Exit, Failure, type ExitCode } from '../exit.js';
import { findDeployment, readInstallation, type Installation } from '../installation/installation.js';
import { connectTo, HOLDERS, listAll, type InstallFlags } from '../kubernetes.js';
import { printJson, printTable } from '../output.js';
import { Evidence } from './evidence.js';
import { ok, runCheck, warning, type Finding, type Result } from './findings.js';
import { checkAbandoned, checkCredentials, checkDeployment, checkToken } from './hooks.js';
import { checkExposures, checkPools, checkSources, type Reported } from './objects.js';
import { checkControllers, checkCrds, checkKubernetes, checkMetacontroller } from './platform.js';

export async function doctor(flags: InstallFlags): Promise<ExitCode> {
  const api = await connectTo(flags);
  const findings = (await examine(api, flags.namespace, await versionOf(api))).map(redacted);
  const any = (...statuses: Finding['status'][]): boolean => findings.some(({ status }) => statuses.includes(status));
  const healthy = !any('problem', 'forbidden', 'unreachable');
  if (flags.json) printJson({ healthy, findings });
  else {
    printTable(
      ['STATUS', 'CHECK', 'DETAIL'],
      findings.map(({ status, check, message, evidence = [], advice }) => ({
        cells: [status, check],
        paragraphs: [message, ...evidence, ...(advice ? [`To do: ${advice}`] : [])],
      })),
    );
  }
  if (any('unreachable')) return Exit.unreachable;
  return healthy ? Exit.fine : Exit.problems;
}

/** Asked first and alone, so that a cluster out of reach is one message and not one for each check. */
async function versionOf(api: KubeApi): Promise<unknown> {
  try {
    const reply = await api.request('GET', '/version');
    if (reply) return reply;
  } catch (error) {
    if (error instanceof KubeError && error.status === 403) return error;
    throw error;
  }
  throw new Failure("The kubeconfig's server is not a Kubernetes API. Check its address.", Exit.unreachable);
}

async function examine(api: KubeApi, namespace: string, version: unknown): Promise<Finding[]> {
  const list = async <Item extends Reported>(path: string): Promise<Item[]> => (await listAll<Item>(api, path)) ?? [];
  const [exposureKind, ...poolKinds] = HOLDERS;
  const exposures = list<Exposure>(`${exposureKind.api}/${exposureKind.resource}`);
  const pools = poolKinds.map(({ kind, api: group, resource }) => ({ kind, objects: list(`${group}/${resource}`) }));
  const kindsInUse = Promise.all(
    pools.map(async ({ kind, objects }) => ((await objects.catch(() => [])).length > 0 ? [kind] : [])),
  );
  const deployment = findDeployment(api, namespace);
  const installation = deployment.then((found) => readInstallation(api, found));
  const installed = installation.catch(() => undefined);
  const withInstallation = (check: (found: Installation) => Promise<Result | Result[]>) => async () => {
    const found = await installed;
    return found ? check(found) : warning("Not checked, since the hooks' settings could not be read.");
  };
  const evidence = new Evidence(api);

  const checks = [
    runCheck('Kubernetes', () =>
      version instanceof Error ? Promise.reject(version) : Promise.resolve(checkKubernetes(version)),
    ),
    runCheck('Metacontroller', () => checkMetacontroller(api)),
    runCheck('CRDs', () => checkCrds(api)),
    runCheck('Controllers', () => checkControllers(api)),
    runCheck('Hooks', async () => checkDeployment(await deployment)),
    runCheck('Settings', async () => {
      if (!(await deployment.catch(() => undefined))) return [];
      const { settings } = await installation;
      return ok(`They are valid. The control server is ${settings.OPERATOR_LOGIN_SERVER ?? 'hosted Tailscale'}.`);
    }),
    runCheck(
      'Hook token',
      withInstallation(({ settings }) => checkToken(api, settings)),
    ),
    runCheck(
      'Credentials',
      withInstallation(async (found) => checkCredentials(found, (await kindsInUse).flat())),
    ),
    runCheck(
      'Abandoned devices',
      withInstallation(({ settings }) => checkAbandoned(api, settings)),
    ),
    ...pools.map(({ kind, objects }) =>
      runCheck(`${kind}s`, async () => checkPools(kind, await objects, namespace, evidence)),
    ),
    runCheck('Exposures', async () => checkExposures(await exposures, evidence)),
    ...SOURCES.map((source) => {
      const plural = source.kind.replace(/s$/, 'se') + 's';
      const group = source.apiVersion === 'v1' ? '/api/v1' : `/apis/${source.apiVersion}`;
      return runCheck(plural, async () => {
        const objects = await list(`${group}/${plural.toLowerCase()}`);
        const settings = (await installed)?.settings ?? loadSettings({});
        return checkSources(source, objects, await exposures, settings, evidence);
      });
    }),
  ];
  return (await Promise.all(checks)).flat();
}

function redacted({ message, evidence, ...finding }: Finding): Finding {
  return { ...finding, message: redact(message), evidence: evidence?.map(redact) };
}
