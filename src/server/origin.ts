import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { CallError } from "../model/errors.js";
import type { HttpSettings } from "./settings.js";

type Names = Pick<HttpSettings, "host" | "public_url" | "allowed_hosts">;

/** Names that nobody can register, and so nobody outside can point at this machine. */
const LOCAL_NAME = /^[^.]+$|\.(local|localhost|lan|internal|home\.arpa)$/;

/** Stops DNS rebinding, by which a web page reaches this machine under the page's own name. */
export function checkHost({ host = "" }: IncomingHttpHeaders, names: Names): void {
  const name = URL.parse(`http://${host}`)?.hostname.replace(/^\[|\]$|\.$/g, "") ?? "";
  const isOurs =
    isIP(name) ||
    LOCAL_NAME.test(name) ||
    name === names.host ||
    names.allowed_hosts.includes(name) ||
    (names.public_url && name === new URL(names.public_url).hostname);
  if (!isOurs)
    throw new CallError("forbidden", "Hearthgate is not known by this name. Add it to http.allowed_hosts.");
}

/** Programs send no `Origin`. A browser does, and only the app's own pages may call. */
export function checkOrigin({ origin, host }: IncomingHttpHeaders, names: Names): void {
  const publicOrigin = names.public_url && new URL(names.public_url).origin;
  if (origin === undefined || origin === publicOrigin || URL.parse(origin)?.host === host) return;
  throw new CallError("forbidden", "Pages of other sites may not call. Behind a proxy, set http.public_url.");
}
