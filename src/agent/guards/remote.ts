import ipaddr from "ipaddr.js";
import type { ModelSettings } from "../settings.js";

const HOME_RANGES = ["loopback", "private", "uniqueLocal", "linkLocal"];
const HOME_NAME = /^[^.]+$|\.(local|lan|internal|home\.arpa)$/;

/** Whether what a model reads leaves the home. A proxy on this machine can hide that, so the config can say. */
export function isRemote({ provider, base_url, remote }: ModelSettings): boolean {
  if (remote !== undefined) return remote;
  if (provider !== "openai-compatible") return true;
  const host = new URL(base_url).hostname.replace(/[[\]]/g, "");
  return ipaddr.isValid(host) ? !HOME_RANGES.includes(ipaddr.process(host).range()) : !HOME_NAME.test(host);
}
