import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import type { IncomingHttpHeaders } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { getMimeType } from "hono/utils/mime";
import { CallError } from "../model/errors.js";

interface AppFile {
  changedMs: number;
  tag: string;
  plain: Buffer<ArrayBuffer>;
  compressed: Buffer<ArrayBuffer>;
}

/** No part starts with a dot, so a path cannot leave the folder. */
const PLAIN_PATH = /^(\/[\w-][\w.-]*)+$/;

/** Each is compressed once, so that a stranger who asks again and again costs little. */
const files = new Map<string, AppFile>();

async function load(path: string): Promise<AppFile | undefined> {
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile()) return undefined;
  if (files.get(path)?.changedMs !== found.mtimeMs) {
    const plain = await readFile(path);
    const tag = `W/"${createHash("sha256").update(plain).digest("base64url")}"`;
    const compressed = await promisify(gzip)(plain, { level: 9 });
    files.set(path, { changedMs: found.mtimeMs, tag, plain, compressed });
  }
  return files.get(path);
}

/** One of the built app's files, if the path names one. */
export async function appFile(
  directory: string,
  urlPath: string,
  asked: IncomingHttpHeaders,
): Promise<Response | undefined> {
  const path = urlPath === "/" ? "/index.html" : urlPath;
  const file = PLAIN_PATH.test(path) ? await load(join(directory, path)) : undefined;
  if (!file && urlPath === "/")
    throw new CallError("not_found", 'The app is not built. Run "npm run build".');
  if (!file) return undefined;

  const headers = {
    "content-type": getMimeType(path) ?? "application/octet-stream",
    // The names under /assets carry a hash of their content.
    "cache-control": path.startsWith("/assets/") ? "max-age=31536000, immutable" : "no-cache",
    etag: file.tag,
    vary: "accept-encoding",
  };
  if (asked["if-none-match"] === file.tag) return new Response(null, { status: 304, headers });
  return /\bgzip\b/.test(String(asked["accept-encoding"]))
    ? new Response(file.compressed, { headers: { ...headers, "content-encoding": "gzip" } })
    : new Response(file.plain, { headers });
}
