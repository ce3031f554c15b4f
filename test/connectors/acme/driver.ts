import { type Driver, type DriverContext, SENT } from "../../../connectors/driver.js";

/** A plug that does as it is told. */
export function createDriver(_device: unknown, { reporter }: DriverContext): Driver {
  reporter.describe({});
  reporter.report({ state: { on: false } });
  return {
    async send({ params }) {
      reporter.report({ state: params });
      return SENT;
    },
  };
}
