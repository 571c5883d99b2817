import { readdirSync, readFileSync } from 'node:fs';
import { Ajv, type ErrorObject } from 'ajv';
import { ROOT } from './root.js';
import { quote } from './text.js';

const DIRECTORY = new URL('schemas/', ROOT);

// Validation never edits its input. Schemas compile on first use, which keeps start-up short.
const ajv = new Ajv({
  allowUnionTypes: true,
  validateSchema: false,
  code: { optimize: false },
  keywords: ['tsType', 'x-crd', 'x-accepts', 'x-kubernetes-preserve-unknown-fields', 'x-kubernetes-validations'],
});

export function readSchema(file: string): object {
  return JSON.parse(readFileSync(new URL(file, DIRECTORY), 'utf8')) as object;
}

for (const file of readdirSync(DIRECTORY)) {
  if (file.endsWith('.json')) ajv.addSchema(readSchema(file));
}

/** Says which field is wrong, and never repeats its value, which might be secret. */
export function findSchemaProblem(reference: string, value: unknown, field: string): string | undefined {
  const validate = ajv.getSchema(reference);
  if (!validate) throw new Error(`No schema is named ${reference}`);
  const error = validate(value) ? undefined : validate.errors?.[0];
  return error && describe(error, field);
}

function describe(error: ErrorObject, field: string): string {
  const steps = error.instancePath.split('/').slice(1);
  const path = steps.reduce((soFar, step) => fieldPath(soFar, step.replaceAll('~1', '/')), field);
  const { missingProperty, allowedValues } = error.params as { missingProperty?: string; allowedValues?: string[] };
  if (missingProperty) return `${fieldPath(path, missingProperty)} is required`;
  if (allowedValues) return `${path} must be one of ${allowedValues.join(', ')}`;
  return `${path || 'the body'} ${error.message ?? 'is not valid'}`;
}

export function fieldPath(parent: string, step: string): string {
  if (/^\d+$/.test(step)) return `${parent}[${step}]`;
  if (!/^\w{1,80}$/.test(step)) return `${parent}[${quote(step)}]`;
  return parent ? `${parent}.${step}` : step;
}
