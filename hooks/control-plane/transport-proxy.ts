// Sends control-plane calls through HTTPS_PROXY or HTTP_PROXY, honouring NO_PROXY. No other call uses a proxy.
import { asRecord, asString } from '../model/json.js';
import { clean } from '../model/text.js';
import { SettingsError } from '../settings/settings.js';

export function controlPlaneFetch(env: Record<string, string | undefined> = process.env): typeof fetch {
  const [httpsProxy, httpProxy] = ['HTTPS_PROXY', 'HTTP_PROXY'].map((name) => proxyUrl(env, name));
  if (!httpsProxy && !httpProxy) return fetch;
  const noProxy = clean(env.NO_PROXY || env.no_proxy || '');
  const library = import('undici').then(({ default: undici }) => ({
    send: undici.fetch as unknown as (url: unknown, options: object) => Promise<Response>,
    dispatcher: new undici.EnvHttpProxyAgent({ httpsProxy, httpProxy, noProxy }),
  }));
  return async (url, options) => {
    const { send, dispatcher } = await library;
    return send(url, { ...options, dispatcher }).catch((error: unknown) => {
      const { cause, name } = asRecord(error);
      const code = name === 'TimeoutError' ? 'no answer in time' : (asString(asRecord(cause).code) ?? 'refused');
      // Replace the library's error, whose message may quote the proxy's password.
      throw Object.assign(new Error(code), { cause: { code: `${code}; check HTTPS_PROXY and NO_PROXY` } });
    });
  };
}

/** As in the official operator, the variable's name may be in lower case, and the URL may omit its scheme. */
function proxyUrl(env: Record<string, string | undefined>, name: string): string {
  const text = clean(env[name] || env[name.toLowerCase()] || '');
  const url = text.includes('://') ? text : text && `http://${text}`;
  if (url && !(URL.canParse(url) && /^https?:/i.test(url)))
    throw new SettingsError(`${name} must be the URL of an HTTP or HTTPS proxy, such as http://proxy.example:3128.`);
  return url;
}
