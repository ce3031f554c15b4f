import type { Activity } from "../../model/action.js";
import type { Notifications, Snapshot } from "../../model/api.js";
import type { RoomStatus } from "../../model/climate.js";
import type { Device } from "../../model/device.js";
import { isRoutine } from "../../model/routine.js";
import type { Source } from "../../model/source.js";
import { Store, useStore } from "./store.js";

const RECENT_ACTIVITY = 100;

/** The last snapshot, with every notification since applied. Undefined until the first one arrives. */
export const houseStore = new Store<Snapshot | undefined>(undefined);

/** For the screens, none of which is shown before the first snapshot. */
export function house(): Snapshot {
  if (!houseStore.value) throw new Error("The home has not been read yet.");
  return houseStore.value;
}

export function useHouse(): Snapshot {
  useStore(houseStore);
  return house();
}

export function deviceOf(id: string | undefined): Device | undefined {
  return house().devices.find((device) => device.id === id);
}

export function roomOf(id: string | undefined): RoomStatus | undefined {
  return house().climate.rooms.find((room) => room.id === id);
}

export function isMe({ kind, name }: Source): boolean {
  return kind === "person" && name === house().me.name;
}

export function isOwner(): boolean {
  return house().me.role === "owner";
}

/** Owners and members act; a viewer only looks. */
export function isPerson(): boolean {
  return isOwner() || house().me.role === "member";
}

function upsert<Item extends { id: string }>(items: readonly Item[], item: Item): Item[] {
  const index = items.findIndex(({ id }) => id === item.id);
  return index < 0 ? [...items, item] : items.with(index, item);
}

/** Newest first. Reads change nothing, so they are left out. */
export function withActivity(items: readonly Activity[], item: Activity): Activity[] {
  if (item.tier === 0) return [...items];
  return upsert(items, item).sort((a, b) => b.sequence - a.sequence);
}

type Changes = {
  [Name in keyof Notifications]?: (news: Notifications[Name], before: Snapshot) => Partial<Snapshot>;
};

const changes: Changes = {
  "device.updated": (device, { devices }) => ({ devices: upsert(devices, device) }),
  "action.updated": (item, { activity }) =>
    isRoutine(item) ? {} : { activity: withActivity(activity, item).slice(0, RECENT_ACTIVITY) },
  "rooms.updated": (climate) => ({ climate }),
  "pause.changed": (state) => ({ agent_pause: state }),
  "approval.updated": (approval, { approvals }) => ({
    approvals: upsert(approvals, approval).filter(({ status }) => status === "waiting"),
  }),
  "claims.changed": (claims, { holds, leases }) => ({
    holds: [...holds.filter(({ device }) => device !== claims.device), ...claims.holds],
    leases: [...leases.filter(({ device }) => device !== claims.device), ...claims.leases],
  }),
  "kill.changed": (state) => ({ kill_switch: state }),
  "clock.changed": (clock) => ({ clock }),
};

export function applyNews(method: string, news: unknown): void {
  const change = changes[method as keyof Notifications];
  const before = houseStore.value;
  if (change && before) houseStore.set({ ...before, ...change(news as never, before) });
}
