// Runs scenarios for the test, away from the test runner's async hooks, which slow every promise.
import { parentPort } from 'node:worker_threads';
import { simulate } from './run.js';

parentPort.on('message', async ({ scenario, seeds }) => parentPort.postMessage(await simulate(scenario, seeds)));
