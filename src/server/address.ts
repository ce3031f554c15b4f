import { isIP, isIPv6 } from "node:net";
import { networkInterfaces } from "node:os";
import type { ServerSettings } from "./settings.js";

const EVERYWHERE = ["0.0.0.0", "::"];

function urlAt(host: string, { http, tls }: ServerSettings): string {
  return new URL(`${tls ? "https" : "http"}://${isIPv6(host) ? `[${host}]` : host}:${http.port}`).origin;
}

function lanAddress(): string | undefined {
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return addresses.find(({ family, internal }) => family === "IPv4" && !internal)?.address;
}

/** Where a person opens the app: the public URL, or else the best guess at this machine. */
export function appUrl(settings: ServerSettings): string {
  const { host, public_url } = settings.http;
  return public_url ?? urlAt(EVERYWHERE.includes(host) ? (lanAddress() ?? "127.0.0.1") : host, settings);
}

export function isLoopback(url: string): boolean {
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);
}

/** Browsers allow passkeys only under a name, and only over HTTPS unless that name is localhost. */
export function passkeyOrigin(settings: ServerSettings): string | undefined {
  const { origin, protocol, hostname } = new URL(settings.http.public_url ?? urlAt("localhost", settings));
  const isNamed = !isIP(hostname.replace(/^\[|\]$/g, ""));
  return isNamed && (protocol === "https:" || hostname === "localhost") ? origin : undefined;
}
