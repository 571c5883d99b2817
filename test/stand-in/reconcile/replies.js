// Hook v2 replies are strict: an unknown field or a wrong type fails the sync.
import { Ajv } from 'ajv';

const ajv = new Ajv({ allowUnionTypes: true });

const optional = (type, rest) => ({ type: [type, 'null'], ...rest });
const exactly = (properties) => optional('object', { properties, additionalProperties: false });
const text = optional('string');
const texts = optional('array', { items: text });
const textMap = optional('object', { additionalProperties: text });

const objects = optional('array', {
  items: {
    type: 'object',
    required: ['apiVersion', 'kind', 'metadata'],
    properties: { metadata: { type: 'object', properties: { labels: textMap, annotations: textMap } } },
  },
});
const selector = exactly({
  matchLabels: textMap,
  matchExpressions: optional('array', { items: exactly({ key: text, operator: text, values: texts }) }),
});
const relatedRule = exactly({
  apiVersion: text,
  resource: text,
  labelSelector: selector,
  namespaceSelector: selector,
  namespace: text,
  names: texts,
});
const outcome = { status: optional('object'), resyncAfterSeconds: optional('number'), finalized: optional('boolean') };

function reader(properties) {
  const isValid = ajv.compile({ ...exactly(properties), type: 'object' });
  return (reply) => {
    if (isValid(reply)) return reply;
    const [{ instancePath, message, params }] = isValid.errors;
    throw new Error(`strict validation failed: reply${instancePath} ${message} ${params.additionalProperty ?? ''}`);
  };
}

export const readCompositeReply = reader({ ...outcome, children: objects });
export const readDecoratorReply = reader({ ...outcome, attachments: objects, labels: textMap, annotations: textMap });
export const readCustomizeReply = reader({ relatedResources: optional('array', { items: relatedRule }) });
