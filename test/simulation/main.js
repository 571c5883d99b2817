// Usage: [SIMULATION_SEEDS=7|1-5000] [SIMULATION_TRACE=lines] node test/simulation/main.js [scenario...]
import { chosenSeeds, SCENARIOS, simulate } from './run.js';

const known = Object.keys(SCENARIOS);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no scenario ${unknown}. Choose from: ${known.join(', ')}.`);
  process.exit(2);
}

for (const scenario of asked.length > 0 ? asked : known) {
  const seeds = chosenSeeds(SCENARIOS[scenario].seeds);
  const { counts, failures } = await simulate(scenario, seeds, (failure) => console.log(`${failure}\n`));
  console.log(`${scenario}: ${failures.length} of ${seeds.length} seeds failed. ${JSON.stringify(counts)}`);
  if (failures.length > 0) process.exitCode = 1;
}
