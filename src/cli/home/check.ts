import { loadHome } from "../../wiring/home-files.js";

export function check(directory: string): void {
  const { devices, policy } = loadHome(directory);
  console.log(`The home is valid: ${devices.length} devices and ${policy.actions.length} listed actions.`);
}
