// Every credential in the simulation bears one mark, so that a leak of any of them is easy to see.
import { createPrivateKey, createPublicKey, hash } from 'node:crypto';

const MARK = '5ec2e75ec2e75ec2e7';
const inBase64 = [0, 1, 2].map((shift) => Buffer.from(MARK.slice(shift, shift + 15)).toString('base64'));
const LEAK = new RegExp([MARK, ...inBase64].join('|'));

export const secretValue = (prefix, serial, digits = 48) =>
  prefix + (MARK + hash('sha256', String(serial))).slice(0, digits);

export const holdsSecret = (text) => LEAK.test(text);

const keyPairs = [];

/** A real X25519 pair, as tailscaled stores it and as the APIs show it. Kept for later runs, since it is slow to make. */
export function keyPair(serial) {
  if (!keyPairs[serial]) {
    const hex = secretValue('', serial, 64);
    const jwk = { kty: 'OKP', crv: 'X25519', x: '', d: Buffer.from(hex, 'hex').toString('base64url') };
    const { x } = createPublicKey(createPrivateKey({ key: jwk, format: 'jwk' })).export({ format: 'jwk' });
    keyPairs[serial] = { private: `privkey:${hex}`, public: Buffer.from(x, 'base64url').toString('hex') };
  }
  return keyPairs[serial];
}

export const publicKeyOf = (privateKey) => keyPairs.find((pair) => pair?.private === privateKey)?.public;
