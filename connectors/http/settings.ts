import { z } from "zod";
import { deviceSettings } from "../../src/model/device.js";
import { duration } from "../../src/model/duration.js";
import { mappedProperty, mappingChoice, pointTable, propertyTable } from "../mapping/settings.js";
import { consentKeys, steeringKeys } from "../steering/settings.js";

const URL_FORM = "must be a URL that starts with http:// or https://";

export const httpUrl = z.url({ protocol: /^https?$/, error: URL_FORM });

export const host = z
  .string()
  .refine(
    (text) => /^[\w.:[\]-]+$/.test(text) && URL.canParse(`http://${text}`),
    "must be a name or an address, such as 192.168.1.20, with no http:// and no path",
  )
  .describe("Its name or address, with a port if that is not 80");

/** It may still hold {placeholders}, so it is checked in full once they are filled. */
const urlPattern = z.string().regex(/^https?:\/\/\S+$/i, URL_FORM);

export const headerValue = z.string().regex(/^[\x20-\x7e]*$/, "must be one line of plain ASCII");

export const pollInterval = duration
  .refine((intervalMs) => intervalMs >= 100, "must be at least 100ms")
  .describe("How often its state is read");

const placedProperty = mappedProperty.extend({
  state_url: urlPattern.optional().describe("A URL of its own"),
  command_url: urlPattern.optional().describe("A command URL of its own, which may hold {value}"),
});

/** How an HTTP device speaks. These keys stand in the device or in a mapping file. */
export const httpMapping = z.strictObject({
  state_url: urlPattern.optional().describe("Read with GET"),
  command_url: urlPattern.optional().describe("Where it takes commands. A sensor has none"),
  method: z.enum(["POST", "PUT", "PATCH", "GET"]).optional().describe("For commands. Left out: POST"),
  headers: z.record(z.string().regex(/^[\w-]+$/, "is not a header's name"), headerValue).optional(),
  properties: propertyTable(placedProperty),
  points: pointTable(placedProperty),
  ...steeringKeys,
});
export type HttpMapping = z.infer<typeof httpMapping>;

export const httpDevice = deviceSettings.extend({
  connector: z.literal("http"),
  poll: pollInterval.prefault("10s"),
  auth: z
    .union([
      z.strictObject({ username: z.string(), password: z.string().meta({ secret: true }) }),
      z.strictObject({ token: headerValue.meta({ secret: true }) }),
    ])
    .optional()
    .describe("Basic authentication, or a bearer token"),
  ca_file: z.string().optional().describe("The certificate to trust, relative to the home"),
  ...httpMapping.shape,
  ...consentKeys,
  ...mappingChoice,
});
export type HttpDevice = z.infer<typeof httpDevice>;
