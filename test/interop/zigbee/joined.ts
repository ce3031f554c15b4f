import { setTimeout as sleep } from "node:timers/promises";
import type { Theirs } from "./converters.js";
import { Device, type Frame } from "./radio.js";

const RADIO_DELAY_MS = 15;

/** One device behind a bridge with its default settings: the real converters, between a cache and the radio. */
export class Joined {
  readonly label: string;
  readonly exposes: Theirs[];
  readonly cache: Record<string, Theirs> = {};
  /** Where its state goes, and the bridge's errors. */
  wire = { state: (_message: object) => {}, error: (_message: string) => {} };
  private readonly device: Device;
  private air: Promise<unknown> = Promise.resolve();
  private readonly work = new Set<Promise<unknown>>();
  private sequence = 0;

  constructor(
    readonly address: string,
    readonly definition: Theirs,
    zcl: Theirs,
  ) {
    this.label = `${definition.vendor} ${definition.model}`;
    this.device = new Device(address, definition, zcl, (frame) => {
      this.air = this.track(this.air.then(() => sleep(RADIO_DELAY_MS)).then(() => this.receive(frame)));
    });
    const { exposes } = definition;
    this.exposes = JSON.parse(JSON.stringify(Array.isArray(exposes) ? exposes : exposes(this.device, {})));
    this.device.isCover = this.groups("cover").length > 0;
  }

  get listing() {
    const { vendor, model } = this.definition;
    const definition = { vendor, model, exposes: this.exposes };
    return { ieee_address: this.address, friendly_name: this.address, type: "Router", definition };
  }

  groups(type: string) {
    return this.exposes.filter((expose) => expose.type === type);
  }

  /** What the device itself holds, in the radio's own unit. */
  attribute(cluster: string, name: string) {
    return this.device.getEndpoint(1).getClusterAttributeValue(cluster, name);
  }

  /** Some models add their own clusters here. */
  async start() {
    const data = { device: this.device, options: {}, state: this.cache, deviceExposesChanged() {} };
    await Promise.resolve(this.definition.onEvent?.({ type: "start", data })).catch(() => {});
  }

  /** Once no command is being converted, and no frame is in the air. */
  async atRest() {
    while (this.work.size > 0) await Promise.all(this.work);
  }

  publish({ action, ...values }: Record<string, unknown> = {}) {
    this.wire.state({ ...Object.assign(this.cache, values), action, linkquality: 100 });
  }

  /** A message on its `set` or `get` topic. */
  request(verb: string, payload: Record<string, unknown>) {
    return this.track(this.convert(verb, payload));
  }

  private track(job: Promise<unknown>) {
    const tracked = job.finally(() => this.work.delete(tracked));
    this.work.add(tracked);
    return tracked;
  }

  private async convert(verb: string, payload: Record<string, unknown>) {
    const { definition, device, cache } = this;
    const ids: Record<string, number> = definition.endpoint?.(device) ?? {};
    const echo: Record<string, unknown> = {};
    const spent = new Set<string>();
    for (const [property, value] of Object.entries(payload)) {
      const name = Object.keys(ids).find((one) => property.endsWith(`_${one}`));
      const suffix = name ? `_${name}` : "";
      const strip = (text: string) =>
        suffix && text.endsWith(suffix) ? text.slice(0, -suffix.length) : text;
      const key = strip(property);
      const place = definition.toZigbee.findIndex(
        (one: Theirs) => (one.key?.includes(key) ?? true) && (one.endpoints?.includes(name) ?? true),
      );
      // The bridge calls a converter once for a message, however many of its keys that holds.
      if (verb === "set" && spent.has(`${place}${suffix}`)) continue;
      spent.add(`${place}${suffix}`);
      const converter = definition.toZigbee[place];
      if (!converter?.[verb === "set" ? "convertSet" : "convertGet"]) {
        this.wire.error(`No converter available for '${key}' on '${this.address}'`);
        continue;
      }
      const endpoint = device.getEndpoint(ids[name ?? "default"] ?? 1);
      const message = Object.fromEntries(Object.entries(payload).map(([one, item]) => [strip(one), item]));
      const publish = this.publish.bind(this);
      const meta = {
        device,
        message,
        publish,
        mapped: definition,
        state: cache,
        options: {},
        endpoint_name: name,
      };
      try {
        if (verb === "get") await converter.convertGet(endpoint, key, meta);
        const { state = {} } =
          (verb === "set" && (await converter.convertSet(endpoint, key, value, meta))) || {};
        for (const [one, item] of Object.entries(state)) echo[one + suffix] = item;
      } catch (error) {
        this.wire.error(`Publish '${verb}' '${key}' to '${this.address}' failed: '${error}'`);
      }
    }
    if (Object.keys(echo).length > 0) this.publish(echo);
  }

  private async receive({ types, ...frame }: Frame) {
    const { definition, device, cache } = this;
    const readersOf = (type: string): Theirs[] =>
      definition.fromZigbee.filter(
        (one: Theirs) => one.cluster === frame.cluster && [one.type].flat().includes(type),
      );
    const type = types.toSorted((a, b) => readersOf(b).length - readersOf(a).length)[0] as string;
    this.sequence = (this.sequence + 1) % 256;
    const message = { ...frame, type, device, meta: { zclTransactionSequenceNumber: this.sequence } };
    const meta = { device, state: cache, deviceExposesChanged() {} };
    const values = {};
    for (const reader of readersOf(type)) {
      try {
        Object.assign(values, await reader.convert(definition, message, this.publish.bind(this), {}, meta));
      } catch (error) {
        this.wire.error(`Exception while calling fromZigbee converter: ${error}`);
      }
    }
    if (Object.keys(values).length > 0) this.publish(values);
  }
}
