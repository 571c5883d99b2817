import { race } from './burst.js';

export default (options) =>
  race(options, { latencyMs: 150, speedUp: 3, target: 'at least 3 times faster than the peer' });
