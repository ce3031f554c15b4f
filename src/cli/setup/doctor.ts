import { type Clock, systemClock } from "../../model/clock.js";
import { SECOND_MS } from "../../model/duration.js";
import { ConfigError } from "../../model/problem.js";
import { printable } from "../../model/words/printable.js";
import type { Surroundings } from "../../wiring/discovery.js";
import { loadHome } from "../../wiring/home-files.js";
import { scrubberFor } from "../../wiring/secrets.js";
import type { Finding } from "./checks/finding.js";
import { checkLinks } from "./checks/links.js";
import { checkMachine } from "./checks/machine.js";
import { checkModels } from "./checks/model.js";
import { checkWeather } from "./checks/weather.js";
import { surroundingsOf } from "./surroundings.js";

function checkFiles(home: string): Finding[] {
  try {
    loadHome(home);
    return [{ level: "ok", subject: "files", found: "The config, policies and rules load." }];
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return [
      ...error.problems.map((found): Finding => ({ level: "fault", subject: "files", found })),
      {
        level: "warning",
        subject: "files",
        found: "Until they load, no broker, device or model is checked.",
      },
    ];
  }
}

async function checkOutside(around: Surroundings, waitMs: number): Promise<Finding[]> {
  const scrub = scrubberFor(around.settings);
  const findings = await Promise.all([
    checkLinks(around, waitMs),
    checkModels(around.settings.agent, waitMs, scrub),
    checkWeather(around, waitMs),
  ]);
  return findings.flat().map((finding) => ({ ...finding, found: scrub(finding.found) }));
}

/** Only reads. It gives whether the home is free of faults. */
export async function doctor(
  home: string,
  waitMs: number = 10 * SECOND_MS,
  clock: Clock = systemClock,
): Promise<boolean> {
  const isFault = ({ level }: Finding): boolean => level === "fault";
  const files = checkFiles(home);
  const outside = files.some(isFault) ? [] : await checkOutside(surroundingsOf(home, clock), waitMs);
  const findings = [...files, ...outside, ...(await checkMachine(home))];
  for (const { level, subject, found, mend } of findings) {
    console.log(`${level.padEnd(8)}${subject}: ${printable(found)}`);
    if (mend) console.log(`${" ".repeat(8)}→ ${mend}`);
  }
  return !findings.some(isFault);
}
