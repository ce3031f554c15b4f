// The far side of the radio: a device that keeps what it is told, and reports it.
// The converters tell a device from an endpoint by the names of these classes.
import type { Theirs } from "./converters.js";

type Attributes = Record<string, Theirs>;

export interface Frame {
  endpoint: Endpoint;
  cluster: string;
  /** The types that the frame may have, of which the model's converters pick one. */
  types: string[];
  data: Theirs;
}

const ENDS: Attributes = { upOpen: 0, downClose: 100 };
const TUYA_REPORT = ["commandDataReport", "commandDataResponse"];

/** Eurotronic's valves take 0x20 for "close" and 0x10 for "regulate", and report "closed" as 0x10. */
function asReported(values: Attributes): Attributes {
  const flags = values.hostFlags;
  return flags === undefined ? values : { ...values, hostFlags: (flags & ~0x30) | (flags & 0x20 ? 0x10 : 0) };
}

class Endpoint {
  readonly deviceIeeeAddress: string;
  readonly meta = {};
  readonly binds = [];
  readonly inputClusters = [];
  readonly outputClusters = [];
  readonly configuredReportings = [];
  private readonly clusters: Record<string, Attributes> = { hvacThermostat: { localTemp: 1900 } };

  constructor(
    readonly ID: number,
    private readonly device: Device,
  ) {
    this.deviceIeeeAddress = device.ieeeAddr;
  }

  getDevice = () => this.device;
  supportsInputCluster = () => true;
  supportsOutputCluster = () => true;
  getInputClusters = () => [];
  getOutputClusters = () => [];
  getClusterAttributeValue = (cluster: string, name: string) => this.clusters[cluster]?.[name];
  save() {}
  async bind() {}
  async configureReporting() {}
  async commandResponse() {}

  saveClusterAttributeKeyValue(cluster: string, values: Attributes) {
    this.clusters[cluster] = { ...this.clusters[cluster], ...values };
  }

  async read(cluster: string, wanted: Theirs[], options?: Theirs) {
    const names = wanted.map((one) => this.device.attributeName(cluster, one?.ID ?? one, options));
    const held = Object.entries(this.clusters[cluster] ?? {});
    const data = Object.fromEntries(held.filter(([name]) => names.includes(name)));
    this.device.send({ endpoint: this, cluster, types: ["readResponse"], data });
    return data;
  }

  async write(cluster: string, values: Attributes, options?: Theirs) {
    const named = Object.entries(values).map(([id, one]) => [
      this.device.attributeName(cluster, id, options),
      one?.value ?? one,
    ]);
    this.become(cluster, asReported(Object.fromEntries(named)));
  }

  async command(cluster: string, command: string, body: Theirs) {
    if (body?.dpValues) for (const point of body.dpValues) this.takeDatapoint(point);
    else if (cluster === "closuresWindowCovering") this.travel(body.percentageliftvalue ?? ENDS[command]);
    else if (cluster === "genOnOff") this.become(cluster, { onOff: command === "on" ? 1 : 0 });
    else if (cluster === "genLevelCtrl") this.become(cluster, { currentLevel: body.level });
    else if (cluster === "hvacThermostat" && "setpoint" in body)
      this.become(cluster, { occupiedHeatingSetpoint: body.setpoint });
    return {};
  }

  private travel(percent: number) {
    this.become("closuresWindowCovering", { currentPositionLiftPercentage: percent });
    // A few Tuya motors take the standard command, and answer in Tuya's way.
    const dp = this.device.arrivalPoint(2);
    if (dp && this.device.hasDatapoints) this.tell({ dp, datatype: 2, data: [0, 0, 0, percent] });
  }

  private tell(point: Theirs) {
    const data = { seq: 0, dpValues: [{ ...point, data: Buffer.from(point.data) }] };
    this.device.send({ endpoint: this, cluster: "manuSpecificTuya", types: TUYA_REPORT, data });
  }

  private become(cluster: string, data: Attributes) {
    this.saveClusterAttributeKeyValue(cluster, data);
    this.device.send({ endpoint: this, cluster, types: ["attributeReport"], data });
  }

  /** A Tuya device restates what it was sent. A motor then reports its arrival under a datapoint of its own. */
  private takeDatapoint(point: Theirs) {
    const dp = point.datatype === 2 && this.device.arrivalPoint(point.dp);
    this.tell(point);
    if (dp) this.tell({ ...point, dp });
  }
}

export class Device {
  readonly type = "Router";
  readonly softwareBuildID = "1.0.0";
  readonly meta = {};
  readonly customClusters: Attributes = {};
  readonly modelID: string;
  readonly manufacturerName: string;
  readonly endpoints: Endpoint[] = [];
  isCover = false;

  constructor(
    readonly ieeeAddr: string,
    private readonly definition: Theirs,
    private readonly zcl: Theirs,
    readonly send: (frame: Frame) => void,
  ) {
    this.modelID = definition.zigbeeModel?.[0] ?? definition.fingerprint?.[0]?.modelID;
    this.manufacturerName = definition.fingerprint?.[0]?.manufacturerName ?? definition.vendor;
    this.getEndpoint(1);
  }

  save() {}

  get hasDatapoints() {
    return Boolean(this.definition.meta?.tuyaDatapoints);
  }

  getEndpoint(id: number) {
    if (!this.endpoints.some(({ ID }) => ID === id)) this.endpoints.push(new Endpoint(id, this));
    return this.endpoints.find(({ ID }) => ID === id) as Endpoint;
  }

  addCustomCluster(name: string, cluster: Theirs) {
    const before = this.customClusters[name] ?? this.zcl.Clusters[name];
    this.customClusters[name] = { ...cluster, attributes: { ...before?.attributes, ...cluster.attributes } };
  }

  attributeName(cluster: string, id: string | number, { manufacturerCode }: Theirs = {}) {
    const attributes: Attributes =
      (this.customClusters[cluster] ?? this.zcl.Clusters[cluster])?.attributes ?? {};
    const fits = ({ ID, manufacturerCode: code }: Theirs) =>
      ID === Number(id) && (!code || code === manufacturerCode);
    return Object.keys(attributes).find((name) => fits(attributes[name])) ?? String(id);
  }

  /** Tuya's motors take a position at one datapoint, and tell where they are at the next. */
  arrivalPoint(dp: number) {
    const points: Theirs[] | undefined = this.definition.meta?.tuyaDatapoints;
    const isRead = points ? points.some(([id, , converter]) => id === dp + 1 && converter?.from) : dp === 2;
    return this.isCover && isRead ? dp + 1 : undefined;
  }
}
