import { z } from "zod";
import { KIND_NAMES, KINDS, type Kind, type RealKind } from "./kinds/index.js";

export const kind = z.enum(KIND_NAMES as [Kind]);
/** The kinds that a connector can drive. */
export const realKind = z.enum(KIND_NAMES.filter((name) => !KINDS[name].virtual) as [RealKind]);

export * from "./kinds/index.js";
export * from "./property.js";
export * from "./rounding.js";
