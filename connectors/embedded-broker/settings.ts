import { isIP } from "node:net";
import { z } from "zod";

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
}

/** The `mqtt` section of a home that has no broker of its own. */
export const embeddedBroker = z
  .strictObject({
    embedded: z.literal(true).describe("Run a broker inside the daemon"),
    host: z.string().min(1).default("127.0.0.1").describe("Where it listens. 0.0.0.0 lets the LAN in"),
    port: z.int().min(1).max(65535).default(1883),
    username: z.string().min(1).default("devices").describe("What devices and bridges sign in as"),
    password: z
      .string()
      .meta({ secret: true })
      .min(8)
      .optional()
      .describe("Their password. It is needed off loopback"),
  })
  .refine(({ host, password }) => isLoopback(host) || password !== undefined, {
    path: ["host"],
    error: 'lets other machines in, so the broker needs a "password". Add one, or use 127.0.0.1',
  });
export type EmbeddedBroker = z.infer<typeof embeddedBroker>;
