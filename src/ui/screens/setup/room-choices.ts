import type { Snapshot } from "../../../model/api.js";
import type { Device } from "../../../model/device.js";
import type { RoomChoice } from "../../../model/setup.js";

type Choices = Record<"thermostats" | "heaters" | "sensors" | "windows", Device[]>;

/** The devices that could take each part in a room. One that the room has already is always among them. */
export function choicesFor({ devices, climate }: Snapshot, id?: string, room?: RoomChoice): Choices {
  const others = climate.rooms.filter((one) => one.id !== id);
  const taken = [
    ...others.flatMap((one) => [...one.thermostats, ...one.heaters]),
    climate.heat_source?.device,
  ];
  const inTanks = others.map(({ kind, sensor }) => kind !== "room" && sensor);
  const isFree = (kind: string) => (device: Device) => device.kind === kind && !taken.includes(device.id);
  const senses = (name: string) => (device: Device) =>
    device.kind === "sensor" && (name in device.properties || name in device.state);
  const among = (fits: (device: Device) => boolean, had: readonly (string | undefined)[] = []): Device[] =>
    devices.filter((device) => fits(device) || had.includes(device.id));
  return {
    thermostats: among(isFree("thermostat"), room?.thermostats),
    heaters: among(isFree("plug"), room?.heaters),
    sensors: among((device) => senses("temperature")(device) && !inTanks.includes(device.id), [room?.sensor]),
    windows: among(senses("open"), room?.windows),
  };
}

export function canMakeRoom(house: Snapshot): boolean {
  const { thermostats, heaters, sensors } = choicesFor(house);
  return thermostats.length > 0 || (heaters.length > 0 && sensors.length > 0);
}

export function faultOf({ name, thermostats, heaters, sensor }: RoomChoice): string | undefined {
  if (name.trim() === "") return "Give the room a name.";
  if (thermostats.length + heaters.length === 0) return "Choose a valve or a heater for it.";
  return heaters.length > 0 && !sensor ? "A heater needs a thermometer, to know when to stop." : undefined;
}
