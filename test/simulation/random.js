import { hash } from 'node:crypto';

/** A repeatable stream of choices: the bytes of SHA-512 over the seed and a counter. */
export class Random {
  #seed;
  #blocks = 0;
  #bytes;
  #offset = Infinity;

  constructor(seed) {
    this.#seed = seed;
  }

  fraction() {
    if (this.#offset >= 64)
      [this.#bytes, this.#offset] = [hash('sha512', `${this.#seed} ${this.#blocks++}`, 'buffer'), 0];
    this.#offset += 4;
    return this.#bytes.readUInt32BE(this.#offset - 4) / 2 ** 32;
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  /** Both ends included. */
  between(least, most) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }
}
