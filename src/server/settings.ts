import { z } from "zod";

const publicUrl = z
  .url({ protocol: /^https?$/, abort: true, error: "must be a URL such as https://home.example.org:8470" })
  .transform((text) => new URL(text))
  .refine(({ href, origin, pathname }) => href === origin + pathname, "must have no user name, query or #")
  .transform(({ href }) => href.replace(/\/+$/, ""));

const hostName = z
  .string()
  .regex(/^[\w.-]+$/, "must be a bare name such as pi.fritz.box, with no scheme or port")
  .toLowerCase();

const http = z.strictObject({
  host: z.string().min(1).default("127.0.0.1").describe("0.0.0.0 lets phones on the network in"),
  port: z.int().min(0).max(65535).default(8470),
  public_url: publicUrl.optional().describe("Where phones reach it: for pairing, notices and passkeys"),
  allowed_hosts: z.array(hostName).default([]).describe("Further names that it answers to"),
  calls_per_second: z.int().positive().default(500).describe("For each token, in bursts of four times this"),
});
export type HttpSettings = z.infer<typeof http>;

const tls = z.strictObject({
  cert_file: z.string().min(1).describe("The certificate chain in PEM, relative to the home"),
  key_file: z.string().min(1).describe("Its private key in PEM"),
});
export type TlsSettings = z.infer<typeof tls>;

export const serverSections = { http: http.prefault({}), tls: tls.optional().describe("Serve HTTPS") };

export interface ServerSettings {
  http: HttpSettings;
  tls?: TlsSettings;
}
