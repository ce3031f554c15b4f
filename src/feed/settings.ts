import { z } from "zod";

export const address = z.url({
  protocol: /^https?$/,
  error: "must be an address that starts with http:// or https://",
});

export const serviceUrl = (url: string): z.ZodDefault<z.ZodURL> =>
  address.default(url).describe("The service's address");
