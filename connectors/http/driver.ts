import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Report } from "../../src/model/connector.js";
import { isRecord } from "../../src/model/json.js";
import { type Driver, type DriverContext, inSteps } from "../driver.js";
import { Codec, type Message, textOf, UNMAPPED } from "../mapping/codec.js";
import { httpLayout } from "../mapping/layouts.js";
import { basicAuthorization, type Call, command, read } from "./client.js";
import { Poller, SENSELESS } from "./poller.js";
import type { HttpDevice } from "./settings.js";

function headersOf({ auth, headers }: HttpDevice): Call["headers"] {
  if (!auth) return headers;
  const authorization =
    "token" in auth ? `Bearer ${auth.token}` : basicAuthorization(auth.username, auth.password);
  return { ...headers, authorization };
}

/** The value goes where the URL says `{value}`; else into the query of a GET, or into the body. */
function callFor({ target, payload }: Message, method: string): Call {
  if (target.includes("{value}"))
    return { method, url: target.replaceAll("{value}", encodeURIComponent(textOf(payload))) };
  if (method !== "GET") return { method, url: target, body: payload };
  const url = new URL(target);
  for (const [key, value] of Object.entries(isRecord(payload) ? payload : { value: payload }))
    url.searchParams.set(key, textOf(value));
  return { url: url.href };
}

/** Any device with a URL to read: flat JSON under our own names, or whatever its mapping says. */
export function createDriver(device: HttpDevice, context: DriverContext): Driver {
  const { reporter, directory } = context;
  const codec = new Codec(device, httpLayout(device), reporter);
  const access = {
    headers: headersOf(device),
    ca: device.ca_file ? readFileSync(resolve(directory, device.ca_file)) : undefined,
  };
  const readAll = async (signal: AbortSignal): Promise<Report[]> => {
    const reports: Report[] = [];
    for (const url of codec.sources()) {
      const report = codec.decode(url, await read({ url, ...access }, signal));
      if (report) reports.push(report);
    }
    if (reports.length === 0) throw SENSELESS;
    return reports;
  };
  reporter.describe({ ...codec.abilities(), pollMs: device.poll });
  const poller = new Poller({ intervalMs: device.poll, read: readAll }, context);

  return {
    async send({ params }, done) {
      const calls = codec.encode(params)?.map((message) => callFor(message, device.method ?? "POST"));
      if (!calls) return UNMAPPED;
      // The answer's body is not read as state: many devices only repeat the request there.
      return poller.around(done, () =>
        inSteps(calls.map((one) => () => command({ ...one, ...access }, done))),
      );
    },
  };
}
