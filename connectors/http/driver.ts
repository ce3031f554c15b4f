import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Report, SendOutcome } from "../../src/model/connector.js";
import { isRecord } from "../../src/model/json.js";
import type { State } from "../../src/model/kinds.js";
import { type Driver, type DriverContext, inSteps } from "../driver.js";
import { Codec, type Message, textOf, UNMAPPED } from "../mapping/codec.js";
import { httpLayout } from "../mapping/layouts.js";
import type { Readings } from "../reading.js";
import { steeringFor } from "../steering/steering.js";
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
  const deliver = async (messages: Message[] | undefined, signal: AbortSignal): Promise<SendOutcome> => {
    const calls = messages?.map((message) => callFor(message, device.method ?? "POST"));
    // The answer's body is not read as state: many devices only repeat the request there.
    return calls ? inSteps(calls.map((one) => () => command({ ...one, ...access }, signal))) : UNMAPPED;
  };
  const fetchAll = async (signal: AbortSignal): Promise<{ reports: Report[]; points: Readings }> => {
    const reports: Report[] = [];
    // A point that has dropped out of the answers is unknown.
    const points: Readings = Object.fromEntries(codec.points.map(({ name }) => [name, null]));
    for (const url of codec.sources()) {
      const text = await read({ url, ...access }, signal);
      const report = codec.decode(url, text);
      if (report) reports.push(report);
      Object.assign(points, codec.decodePoints(url, text));
    }
    if (reports.length === 0) throw SENSELESS;
    return { reports, points };
  };
  const steering = steeringFor(device, context, {
    address: codec.targets(),
    abilities: { ...codec.abilities(), pollMs: device.poll },
    write: (values, signal) => deliver(codec.encodePoints(values), signal),
    read: async (signal) => (await fetchAll(signal)).points,
  });
  const readAll = async (signal: AbortSignal): Promise<Report[]> => {
    const { reports, points } = await fetchAll(signal);
    if (!steering || signal.aborted) return reports;
    return [
      ...reports,
      steering.observe(points, reports.find(({ state }) => "flow_w" in state)?.state.flow_w),
    ];
  };
  const poller = new Poller({ intervalMs: device.poll, read: readAll }, context);

  return {
    async send(asked, done) {
      const plain = (params: State): Promise<SendOutcome> => deliver(codec.encode(params), done);
      if (!steering && !codec.encode(asked.params)) return UNMAPPED;
      return poller.around(done, () => steering?.send(asked, done, plain) ?? plain(asked.params));
    },
    sustain: (timer) => steering?.sustain(timer),
  };
}
