// Writes the file of chart values, and prints the commands that install tailnet-lb with it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { digest } from '../../model/names.js';
import { ROOT } from '../../model/root.js';
import { Exit, Failure } from '../exit.js';
import { say, type Run } from './run.js';
import type { Values } from './values.js';

export const VALUES_FILE = 'tailnet-lb-values.yaml';
/** Exists only in a checkout: the npm package has no manifests. */
const MANIFESTS = fileURLToPath(new URL('manifests', ROOT));

/** Helm reads YAML 1.1, in which an unquoted `yes` or `off` is a boolean. */
export function valuesText(values: Values): string {
  return stringify(values, { version: '1.1', aliasDuplicateObjects: false });
}

/** The digest in the heading shows whether someone has edited the file. An edited file is never overwritten. */
function withHeading(text: string): string {
  return `# Chart values from tailnet-lb migrate (${digest(text, 8)}).\n${text}`;
}

export function writeValues({ values, flags }: Run): void {
  const path = resolve(flags.values ?? VALUES_FILE);
  try {
    const before = existsSync(path) ? readFileSync(path, 'utf8') : '';
    if (before && before !== withHeading(before.slice(before.indexOf('\n') + 1))) {
      console.error(`${path} has been edited, and is kept as it is. Delete it to get the plan's values.`);
      return;
    }
    // HTTPS_PROXY may hold a password.
    writeFileSync(path, withHeading(valuesText(values)), { mode: 0o600 });
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    const message = `The chart values cannot be written to ${path} (${code}). Name another file with --values.`;
    if (flags.values) throw new Failure(message, Exit.usage);
    console.error(message);
  }
}

/** The commands name the context, since the shell that they are pasted into may point at another cluster. */
export function printInstallCommands({ api, flags, values }: Run): void {
  const isCheckout = existsSync(MANIFESTS);
  const manifests = isCheckout ? MANIFESTS : 'manifests';
  const kubeconfig = flags.kubeconfig ? [`--kubeconfig=${resolve(flags.kubeconfig)}`] : [];
  const line = (...words: string[]): string => [...words, ...kubeconfig].map(shellWord).join(' ');
  const [context, file] = [api.context ?? '', resolve(flags.values ?? VALUES_FILE)];
  const apply = ['apply', '--server-side', '--force-conflicts', '-k', `${manifests}/crds`];
  const install = ['upgrade', '--install', 'tailnet-lb', `${manifests}/chart`, '--take-ownership', `--values=${file}`];
  if (!values.image) say(`The values name no image of tailnet-lb. Add yours to ${file}, or run this with --image.`);
  say(`Now install tailnet-lb${isCheckout ? '' : ', from its checkout'}. It leaves each object alone until its turn.`);
  console.log();
  say(`  ${line('kubectl', ...apply, `--context=${context}`)} &&`);
  say(`  ${line('helm', ...install, `--kube-context=${context}`)}`);
  console.log();
}

function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
