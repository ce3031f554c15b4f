import { stringify } from "yaml";

/** What `init` has learnt of the battery, the meter and the tariff, in the config's own terms. */
export interface EnergyAnswers {
  devices: { battery?: object; meter?: object };
  /** Left out for a home that named no tariff, since the planner needs one. */
  energy?: object;
  /** Only a person can force its battery until that has passed a trial. */
  needsTrial: boolean;
}

export function devicesSection(answers: EnergyAnswers | undefined): string {
  return stringify({ devices: answers?.devices ?? {} }, { lineWidth: 0 }).trimEnd();
}

export function energySection(answers: EnergyAnswers | undefined): string {
  const heading =
    "# With a tariff, the planner uses the cheap hours for the battery and the heating. See docs/energy.md.";
  return answers?.energy
    ? `${heading}\n${stringify({ energy: answers.energy }, { lineWidth: 0 }).trimEnd()}`
    : `${heading}\n# energy:\n#   import_price: { source: fixed, price: 0.3 }`;
}

/** What is left to do once the daemon runs. */
export function energySteps(answers: EnergyAnswers | undefined): string[] {
  return answers?.needsTrial
    ? ['While it runs, prove the battery with "hearthgate doctor --try battery".']
    : [];
}
