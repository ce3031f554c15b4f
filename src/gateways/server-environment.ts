export const TOKEN_VARIABLE = "HEARTHGATE_TOKEN";

/** With the token, the guarded server could ask and report in its guard's name. */
export function serverEnvironment(environment: NodeJS.ProcessEnv): Record<string, string> {
  const passed = Object.entries(environment).filter(([name]) => name.toUpperCase() !== TOKEN_VARIABLE);
  return Object.fromEntries(passed) as Record<string, string>;
}
