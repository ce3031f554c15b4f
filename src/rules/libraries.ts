import { createRequire } from "node:module";

// Rules are loaded synchronously, and a home pays only for the libraries that its rules use.
const load = createRequire(import.meta.url);

export const cel = (): typeof import("@marcbachmann/cel-js") => load("@marcbachmann/cel-js");
export const croner = (): typeof import("croner") => load("croner");
export const nodeCron = (): typeof import("node-cron") => load("node-cron");
export const suncalc = (): typeof import("suncalc") => load("suncalc");
