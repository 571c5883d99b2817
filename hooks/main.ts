#!/usr/bin/env node
import { serve } from './cli/serve.js';
import { SettingsError } from './settings/settings.js';

try {
  await serve();
} catch (error) {
  if (!(error instanceof SettingsError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
