import { pino, type Logger } from 'pino';
import type { KubeObject, Settings } from '../model/generated.js';

type Level = 'debug' | 'info' | 'warn' | 'error';

export type Log = Record<Level, (fields: object, message: string) => void>;

export async function createLogger(style: Settings['OPERATOR_LOGGING']): Promise<Logger> {
  if (style !== 'dev') return pino({ level: style, formatters: { level: (level) => ({ level }) } });
  const { default: pretty } = await import('pino-pretty');
  return pino({ level: 'debug' }, pretty({ ignore: 'pid,hostname', singleLine: true, sync: true }));
}

/** A log whose lines name the object. Cheaper than a child logger, for calls that mostly log nothing. */
export function about(log: Log, { kind, metadata: { namespace, name } }: KubeObject): Log {
  const at =
    (level: Level): Log[Level] =>
    (fields, message) => {
      log[level]({ kind, namespace, name, ...fields }, message);
    };
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
