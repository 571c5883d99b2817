import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';

const POLL_MS = 200;
const TIMED_OUT = Symbol('timed out');

async function within(milliseconds, attempt) {
  let timer;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, milliseconds, TIMED_OUT)));
  try {
    return await Promise.race([attempt(), timeout]);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Retries `check` until it returns a truthy value, and returns that. A check that throws is retried too, and its last
 * error is reported, so `assert.deepEqual(...); return true` gives the most telling failure.
 */
export async function eventually(what, check, seconds = 60) {
  const deadline = Date.now() + seconds * 1000;
  let last = 'the check never returned';
  do {
    try {
      const result = await within(deadline - Date.now(), check);
      if (result === TIMED_OUT) break;
      if (result) return result;
      last = `the check last returned ${inspect(result)}`;
    } catch (error) {
      last = `the check last failed with: ${error.message}`;
    }
    await sleep(POLL_MS);
  } while (Date.now() < deadline);
  throw new Error(`waited ${seconds} s in vain until ${what}; ${last}`);
}

/** Fails unless `check` returns a truthy value every time it is tried, for the whole period. */
export async function consistently(what, check, seconds = 3) {
  const began = Date.now();
  do {
    const result = await within(30_000, check);
    if (!result || result === TIMED_OUT) {
      throw new Error(`after ${Date.now() - began} ms it no longer held that ${what}; got ${inspect(result)}`);
    }
    await sleep(POLL_MS);
  } while (Date.now() - began < seconds * 1000);
}
