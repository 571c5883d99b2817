import { setImmediate as microtasksDone } from 'node:timers/promises';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
/** Far more than any scenario needs, so only an endless loop reaches it. */
const MAX_STEPS = 400_000;

/** Virtual time. It jumps to the next timer whenever all code is waiting, so a run depends on its seed alone. */
export class Clock {
  #time = Date.UTC(2030, 0, 1);
  /** Latest first. */
  #timers = [];
  #failure;

  now = () => this.#time;

  after(milliseconds, action) {
    const due = this.#time + Math.max(0, Math.round(milliseconds));
    this.#timers.splice(this.#timers.findLastIndex((timer) => timer.due > due) + 1, 0, { due, action });
  }

  sleep(milliseconds) {
    return new Promise((resolve) => this.after(milliseconds, resolve));
  }

  /** Ends the run. An error thrown inside a fake would only look like one more fault to the product. */
  abort = (error) => {
    this.#failure ??= error;
  };

  async run(script) {
    let finished = false;
    script().then(() => (finished = true), this.abort);
    for (let steps = 0; ; steps++) {
      await microtasksDone();
      if (this.#failure) throw this.#failure;
      if (finished) return;
      if (steps > MAX_STEPS) throw new Error('the world never comes to rest');
      const { due, action } = this.#timers.pop();
      this.#time = due;
      action()?.catch?.(this.abort);
    }
  }
}
