import { z } from "zod";
import { isRecord, own } from "../model/json.js";
import type { Scrub } from "../model/log.js";
import { scrubberOf } from "./log.js";
import { settings } from "./settings.js";

/** For keys that the owner names, such as headers and environment variables. No schema can mark those. */
const SECRET_NAME = /password|token|secret|authorization|(^|[_-])key$/i;

type Schema = z.core.$ZodType;

/** A schema, and all that it wraps or chooses between. */
function layersOf(schema: Schema): Schema[] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (def.type === "union") return [schema, ...def.options.flatMap(layersOf)];
  if (def.type === "pipe") return [schema, ...[def.in, def.out].flatMap(layersOf)];
  return [schema, ...("innerType" in def ? layersOf(def.innerType) : [])];
}

function* secretsIn(value: unknown, schemas: Schema[], hasSecretName = false): Generator<string> {
  const layers = schemas.flatMap(layersOf);
  const isSecret = hasSecretName || layers.some((layer) => z.globalRegistry.get(layer)?.secret);
  if (Array.isArray(value)) {
    const elements = layers.flatMap((layer) => (layer instanceof z.ZodArray ? layer.element : []));
    for (const item of value) yield* secretsIn(item, elements, isSecret);
  }
  for (const [key, item] of isRecord(value) ? Object.entries(value) : []) {
    const declared = layers.flatMap((layer) => (layer instanceof z.ZodObject && own(layer.shape, key)) || []);
    const free = layers.flatMap((layer) => (layer instanceof z.ZodRecord ? layer.valueType : []));
    yield* secretsIn(item, [...declared, ...free], declared.length === 0 && SECRET_NAME.test(key));
  }
  if (typeof value !== "string") return;
  if (isSecret) yield* [value, value.replace(/^(Bearer|Basic) /i, "")];
  const password = value.includes("@") && URL.canParse(value) ? new URL(value).password : "";
  if (password) yield password;
}

/** Hides each value whose schema has `.meta({ secret: true })`, and the password in any URL. */
export function scrubberFor(config: unknown, schema: Schema = settings): Scrub {
  return scrubberOf([...secretsIn(config, [schema])]);
}
