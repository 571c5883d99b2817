import pLimit from 'p-limit';

const FIRST_RETRY_MS = 5;
const LAST_RETRY_MS = 1_000_000;

/** Runs `work(key)` for each added key, never twice at once for one key, and retries failures ever more slowly. */
export class WorkQueue {
  #work;
  #limit;
  #waiting = new Set();
  #running = new Map();
  #timers = new Map();
  #failures = new Map();
  #stopped = false;

  constructor(workers, work) {
    this.#work = work;
    this.#limit = pLimit(workers);
  }

  add(key) {
    if (this.#stopped || this.#waiting.has(key)) return;
    this.#waiting.add(key);
    if (!this.#running.has(key)) this.#schedule(key);
  }

  /** Of several delays for one key, the earliest wins. */
  addAfter(key, milliseconds) {
    const due = Date.now() + milliseconds;
    const pending = this.#timers.get(key);
    if (pending?.due <= due) return;
    clearTimeout(pending?.timer);
    const timer = setTimeout(() => {
      this.#timers.delete(key);
      this.add(key);
    }, milliseconds);
    this.#timers.set(key, { due, timer });
  }

  async stop() {
    this.#stopped = true;
    await Promise.all(this.#running.values());
    for (const { timer } of this.#timers.values()) clearTimeout(timer);
  }

  #schedule(key) {
    const turn = this.#limit(() => this.#attempt(key)).then(() => {
      this.#running.delete(key);
      if (this.#waiting.has(key)) this.#schedule(key);
    });
    this.#running.set(key, turn);
  }

  async #attempt(key) {
    this.#waiting.delete(key);
    if (this.#stopped) return;
    try {
      await this.#work(key);
      this.#failures.delete(key);
    } catch (error) {
      if (error.retryAfterSeconds !== undefined) return this.addAfter(key, error.retryAfterSeconds * 1000);
      const failures = this.#failures.get(key) ?? 0;
      this.#failures.set(key, failures + 1);
      this.addAfter(key, Math.min(FIRST_RETRY_MS * 2 ** failures, LAST_RETRY_MS));
    }
  }
}
