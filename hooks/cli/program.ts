// Each command is imported only when it runs, so that `serve` starts fast and `--help` is instant.
import { readFileSync } from 'node:fs';
import { Argument, Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { isDnsLabel, isDnsName } from '../model/names.js';
import { ROOT } from '../model/root.js';
import { clean, parseInteger } from '../model/text.js';
import { Exit, type ExitCode } from './exit.js';
import type { ExplainFlags } from './explain/explain.js';
import type { InstallFlags } from './kubernetes.js';
import type { MigrateFlags } from './migrate/migrate.js';
import { printable } from './output.js';
import type { ReleaseFlags } from './release.js';
import type { Removal, RemoveFlags } from './remove/remove.js';
import type { RenderFlags } from './render/render.js';
import type { RestoreFlags } from './restore/restore.js';
import type { StatusFlags } from './status/status.js';
import type { SweepFlags } from './sweep/sweep.js';

const EXIT_CODES = `
Exit codes:
  0  fine
  1  problems were found, or the operation failed
  2  bad usage, settings or input
  3  the cluster or the control plane cannot be reached
  130  migrate was interrupted`;

const REMOVALS = `
What goes:
  operator    the controllers, hooks and RBAC; proxies keep running, and a new install picks them up
  api-server  the ProxyGroup that the chart or the component made for the API server, with its devices
  devices     every Exposure and every other object that has a proxy, and so EVERY DEVICE
  everything  devices, operator, then the CRDs`;
/** Longer than the default DEVICE_DELETE_DEADLINE_SECONDS, after which the hooks give up and drop the finalizer. */
const REMOVAL_SECONDS = 1200;
/** Time for a node to pull an image. */
const STEP_SECONDS = 300;
const IMAGE_SETTINGS = ['PROXY_IMAGE', 'K8S_PROXY_IMAGE', 'RECORDER_IMAGE', 'POOL_DNS_IMAGE'];

export async function run(argv: string[]): Promise<ExitCode> {
  let exitCode: ExitCode = Exit.fine;
  try {
    await describeProgram((code) => (exitCode = code)).parseAsync(argv);
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? Exit.fine : Exit.usage;
    const failure = (await import('./failures.js')).asFailure(error);
    console.error(failure.message.split('\n').map(printable).join('\n'));
    return failure.exitCode;
  }
}

function describeProgram(finish: (code: ExitCode) => void): Command {
  const manifest = readFileSync(new URL('package.json', ROOT), 'utf8');
  const { version, description } = JSON.parse(manifest) as { version: string; description: string };
  const program = new Command('tailnet-lb')
    .description(description)
    .version(version)
    .addHelpText('afterAll', EXIT_CODES)
    .showHelpAfterError('Add --help for usage.')
    .exitOverride();

  program
    .command('serve')
    .description('run the hooks, with settings from the environment')
    .action(async () => {
      await (await import('./serve.js')).serve();
    });

  program
    .command('agent', { hidden: true })
    .description("run as a router's sidecar")
    .option('--no-identity')
    .option('--metrics')
    .action(async ({ identity, metrics = false }: { identity: boolean; metrics?: boolean }) => {
      await (await import('./agent.js')).agent(identity, metrics);
    });

  program
    .command('dial', { hidden: true })
    .description("run as an egress proxy's sidecar")
    .argument('<config>')
    .argument('<pod-ips>')
    .action(async (config: string, podIps: string) => {
      await (await import('./dial.js')).dial(config, podIps);
    });

  program
    .command('render')
    .description('print what would be created for some manifests, offline, with settings from the environment')
    .requiredOption('-f, --filename <file>', 'YAML or JSON of up to 16 MiB, or - for stdin; repeatable', collect)
    .option('-n, --namespace <name>', 'the namespace of objects that name none', namespaceName, 'default')
    .addOption(new Option('-o, --output <format>', 'the output format').choices(['yaml', 'json']).default('yaml'))
    .action(async (flags: RenderFlags) => {
      finish(await (await import('./render/render.js')).render(flags));
    });

  withClusterFlags(program.command('status'))
    .description('list all that is on the tailnet, with its address, its health and who may enter')
    .option('-n, --namespace <name>', "the namespace to show (default: the context's)", namespaceName)
    .option('-A, --all-namespaces', 'show every namespace, and the pools, Connectors and other cluster-scoped kinds')
    .addOption(new Option('-o, --output <format>', 'the output format').choices(['wide', 'json']))
    .option('-w, --watch', 'go on, and print each row that changes')
    .action(async (flags: StatusFlags) => {
      finish(await (await import('./status/status.js')).status(flags));
    });

  withClusterFlags(program.command('explain'))
    .description('follow one request from its name to a pod, and stop at the first broken link; sends no request')
    .argument('<target>', 'a URL, or Kind/namespace/name of a Service, an Ingress, a Gateway or a route')
    .option('-X, --request <method>', "the request's method (default: GET)")
    .option('-H, --header <line>', "a header of the request, as 'Name: value'; repeatable", collect)
    .addOption(
      new Option('-f, --filename <file>', 'read these manifests, as render does, and no cluster; repeatable')
        .argParser(collect)
        .conflicts(['kubeconfig', 'context']),
    )
    .option('-n, --namespace <name>', "the namespace of whatever names none (default: the context's)", namespaceName)
    .addOption(new Option('-o, --output <format>', 'the output format').choices(['json']))
    .action(async (target: string, flags: ExplainFlags) => {
      finish(await (await import('./explain/explain.js')).explain(target, flags));
    });

  withInstallFlags(program.command('doctor'))
    .description('check a live install, and explain whatever is not ready; changes nothing')
    .action(async (flags: InstallFlags) => {
      finish(await (await import('./doctor/doctor.js')).doctor(flags));
    });

  withInstallFlags(program.command('sweep'))
    .description('list devices that nothing in the cluster holds')
    .option('--delete', "delete those that are provably this install's")
    .option('-f, --filename <file>', 'a backup, whose state Secrets prove which devices were ours; repeatable', collect)
    .action(async (flags: SweepFlags) => {
      finish(await (await import('./sweep/sweep.js')).sweep(flags));
    });

  withInstallFlags(program.command('restore'))
    .description('give proxies back the devices that the state Secrets of a backup hold')
    .requiredOption('-f, --filename <file>', 'the backup, as YAML or JSON, or - for stdin; repeatable', collect)
    .action(async (flags: RestoreFlags) => {
      finish(await (await import('./restore/restore.js')).restore(flags));
    });

  withClusterFlags(program.command('release'))
    .description("after an uninstall, remove tailnet-lb's finalizers; deletes no device")
    .option('--wait <seconds>', 'how long to wait for the controllers to go', waitSeconds, 30)
    .action(async (flags: ReleaseFlags) => {
      finish(await (await import('./release.js')).release(flags));
    });

  withClusterFlags(program.command('remove'))
    .description('remove tailnet-lb or its devices from a cluster, in a safe order')
    .addArgument(new Argument('<what>', 'what to remove').choices(['operator', 'api-server', 'devices', 'everything']))
    .addOption(
      new Option('--timeout <seconds>', 'how long to wait for the objects of each kind to go')
        .env('TIMEOUT_SECONDS')
        .argParser(timeoutSeconds)
        .default(REMOVAL_SECONDS),
    )
    .addHelpText('after', REMOVALS)
    .action(async (what: Removal, flags: RemoveFlags) => {
      finish(await (await import('./remove/remove.js')).remove(what, flags));
    });

  const actions = ['apply', 'rollback', 'finish', 'json'];
  const action = (name: string, help: string): Option =>
    new Option(`--${name}`, help).conflicts(actions.filter((other) => other !== name));
  withClusterFlags(program.command('migrate'))
    .description("take over the official operator's proxies with their devices; with no flag, only print the plan")
    .option('-n, --namespace <name>', "the official operator's namespace (default: wherever it is)", namespaceName)
    .addOption(action('json', 'print the plan as JSON'))
    .addOption(action('apply', 'carry the plan out, or go on with it'))
    .addOption(action('rollback', 'return the devices to the official operator, and remove tailnet-lb'))
    .addOption(action('finish', 'delete what is left of the official operator, and so the way back'))
    .option(
      '--accept <object>',
      'accept what this object of the plan loses, as Kind/namespace/name; repeatable',
      collect,
    )
    .option('--image <name>', "tailnet-lb's own image, for the chart values", imageName)
    .option('--image-pull-secret <name>', "a pull Secret besides the official operator's; repeatable", pullSecret)
    .option('--set <setting=image>', `another image for ${IMAGE_SETTINGS.join(', ')}; repeatable`, imageSetting)
    .option('--values <file>', 'where to write the chart values (default with --apply: tailnet-lb-values.yaml)')
    .option('--timeout <seconds>', 'how long to wait for each step', stepSeconds, STEP_SECONDS)
    .action(async (flags: MigrateFlags) => {
      finish(await (await import('./migrate/migrate.js')).migrate(flags));
    });

  return program;
}

function withClusterFlags(command: Command): Command {
  return command
    .option('--kubeconfig <file>', "the kubeconfig (default: KUBECONFIG, ~/.kube/config, or the pod's ServiceAccount)")
    .option('--context <name>', 'the context in it');
}

function withInstallFlags(command: Command): Command {
  return withClusterFlags(command)
    .option('-n, --namespace <name>', 'the namespace that tailnet-lb runs in (default: wherever it is)', namespaceName)
    .option('--json', 'print JSON instead of a table');
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function namespaceName(text: string): string {
  if (!isDnsLabel(text))
    throw new InvalidArgumentError('A namespace is up to 63 lower-case letters, digits and dashes.');
  return text;
}

function imageName(text: string): string {
  if (!/^[a-z0-9][\w./:@-]{0,500}$/i.test(clean(text)) || text.includes('//'))
    throw new InvalidArgumentError('Give an image such as registry.example.com/team/name:1.0.');
  return clean(text);
}

function pullSecret(text: string, earlier?: string[]): string[] {
  if (!isDnsName(clean(text))) throw new InvalidArgumentError("Give the name of a Secret in the operator's namespace.");
  return collect(clean(text), earlier);
}

function imageSetting(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [name = '', ...image] = clean(text).split('=');
  if (!IMAGE_SETTINGS.includes(name) || image.length === 0)
    throw new InvalidArgumentError(`Write NAME=IMAGE, where NAME is one of ${IMAGE_SETTINGS.join(', ')}.`);
  return { ...earlier, [name]: imageName(image.join('=')) };
}

/** An empty TIMEOUT_SECONDS means the default. */
function timeoutSeconds(text: string): number {
  const seconds = clean(text) ? parseInteger(clean(text)) : REMOVAL_SECONDS;
  if (seconds === undefined) throw new InvalidArgumentError('Give a whole number of seconds.');
  return seconds;
}

function stepSeconds(text: string): number {
  const seconds = parseInteger(clean(text));
  if (!seconds || seconds > 86_400) throw new InvalidArgumentError('Give a whole number from 1 to 86400.');
  return seconds;
}

function waitSeconds(text: string): number {
  const seconds = parseInteger(text);
  if (seconds === undefined || seconds > 120) throw new InvalidArgumentError('Give a whole number from 0 to 120.');
  return seconds;
}
