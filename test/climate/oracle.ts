// The manual's "Who wins", written out plainly. It imports nothing from the daemon, so the two cannot share a mistake.

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

export const DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
export const TERMS = { setback: 16, windowDelayMs: 2 * MINUTE_MS, awayAfterMs: 30 * MINUTE_MS };
/** In Berlin. */
export const SUMMER = { fromMs: Date.parse("2031-03-30T01:00Z"), untilMs: Date.parse("2031-10-26T01:00Z") };

export type Mode = "heat" | "cool" | "off";
export type Week = Record<string, Record<string, number>>;

export interface Ask {
  who: string;
  isPerson: boolean;
  setpoint?: number;
  mode?: Mode;
  forMs?: number;
}

interface Override extends Ask {
  /** Whether its setpoint is one for cooling. */
  cools: boolean;
  /** On the stopwatch, if it has an end of its own. */
  endsMs?: number;
  /** Otherwise it lasts for this slot of the week. */
  slot: number;
}

interface Room {
  week: Week;
  mode: Mode;
  /** Newest first. */
  overrides: Override[];
  frost: boolean;
  openedMs?: number;
}

interface Holiday {
  fromMs: number;
  untilMs: number;
  setpoint: number;
  begun?: boolean;
}

export interface Target {
  mode: Mode;
  /** Left out while the room is off. */
  setpoint?: number;
  reason: string;
}

/** Takes a request back. */
export type Undo = () => void;

/** The furthest that the clock on the wall has got, as if it were UTC. It waits through the hour that comes twice. */
function localMs(wallMs: number) {
  if (wallMs < SUMMER.fromMs) return wallMs + HOUR_MS;
  if (wallMs < SUMMER.untilMs) return wallMs + 2 * HOUR_MS;
  return Math.max(wallMs + HOUR_MS, SUMMER.untilMs + 2 * HOUR_MS - 1);
}

/** The latest slot that has begun. */
function slotAt(week: Week, wallMs: number) {
  const nowMs = localMs(wallMs);
  for (let dayMs = nowMs - (nowMs % DAY_MS); ; dayMs -= DAY_MS) {
    const [latest] = Object.entries(week[DAYS[new Date(dayMs).getUTCDay()] as string] ?? {})
      .map(([time, setpoint]) => ({ slot: dayMs + Date.parse(`1970-01-01T${time}Z`), setpoint }))
      .filter(({ slot }) => slot <= nowMs)
      .sort((a, b) => b.slot - a.slot);
    if (latest) return latest;
  }
}

export class Oracle {
  /** Time that has passed, whatever the wall clock did. */
  private stopwatchMs = 0;
  private latestWallMs: number;
  private readonly rooms: Map<string, Room>;
  private holiday?: Holiday;
  private phoneLeftMs?: number;
  private saidHome?: boolean;
  private away = false;

  constructor(
    private wallMs: number,
    weeks: Record<string, Week>,
  ) {
    this.latestWallMs = wallMs;
    this.rooms = new Map(
      Object.entries(weeks).map(([id, week]) => [id, { week, mode: "heat", overrides: [], frost: false }]),
    );
  }

  /** Weeks and holidays wait while the clock is over five minutes behind. */
  get nowMs() {
    return this.wallMs < this.latestWallMs - 5 * MINUTE_MS ? this.latestWallMs : this.wallMs;
  }

  get hasHoliday() {
    return this.holiday !== undefined;
  }

  pass(durationMs: number) {
    this.stopwatchMs += durationMs;
    this.stepClock(durationMs);
  }

  /** Of the time between two starts, only what the wall clock has gained can be known. */
  beDown(wallGainMs: number) {
    this.stopwatchMs += Math.max(0, this.wallMs + wallGainMs - this.latestWallMs);
    this.stepClock(wallGainMs);
    // A start with a clock that is behind ends every lease.
    if (this.nowMs > this.wallMs)
      for (const room of this.rooms.values()) room.overrides = room.overrides.filter(({ forMs }) => !forMs);
  }

  stepClock(stepMs: number) {
    this.wallMs += stepMs;
    this.latestWallMs = Math.max(this.latestWallMs, this.wallMs);
    this.catchUp();
  }

  acceptClock() {
    this.latestWallMs = this.wallMs;
  }

  measure(id: string, temperature: number) {
    const room = this.room(id);
    room.frost = temperature < (room.frost ? 9 : 7);
  }

  setWindow(id: string, open: boolean) {
    const room = this.room(id);
    room.openedMs = open ? (room.openedMs ?? this.stopwatchMs) : undefined;
  }

  setPhone(present: boolean) {
    if (present && this.phoneLeftMs !== undefined) this.saidHome = undefined;
    this.phoneLeftMs = present ? undefined : (this.phoneLeftMs ?? this.stopwatchMs);
    this.catchUp();
  }

  target(id: string): Target {
    const { mode, setpoint, reason } = this.decide(this.room(id));
    return { mode, setpoint: mode === "off" ? undefined : setpoint, reason };
  }

  /** Undefined if the request loses, and then nothing changes. */
  set(id: string, ask: Ask): Undo | undefined {
    const room = this.room(id);
    const undo = this.undoOfRoom(room);
    const { mode: present } = this.asked(room);
    const added: Override = {
      ...ask,
      cools: (ask.mode ?? (present === "off" ? room.mode : present)) === "cool",
      endsMs: ask.forMs && this.stopwatchMs + ask.forMs,
      slot: slotAt(room.week, this.nowMs).slot,
    };
    // A tap ends the taps and boosts of its own rank. A boost ends only its source's earlier boost.
    const ends = (one: Override) =>
      one.isPerson === ask.isPerson && (!ask.forMs || (one.who === ask.who && one.forMs !== undefined));
    const rest = (one: Override) => ({
      ...one,
      setpoint: ask.setpoint === undefined ? one.setpoint : undefined,
      mode: ask.mode === undefined ? one.mode : undefined,
    });
    room.overrides = [added, ...room.overrides.map((one) => (ends(one) ? rest(one) : one))].filter(
      ({ setpoint, mode }) => setpoint !== undefined || mode !== undefined,
    );
    const { mode, modeBy, setpointBy } = this.decide(room);
    const wins =
      ask.setpoint === undefined ? modeBy === added : setpointBy === added && mode === (ask.mode ?? mode);
    if (wins && modeBy === added && !ask.forMs) room.mode = mode;
    return wins ? undo : void undo();
  }

  resume(id: string, isPerson: boolean): Undo | undefined {
    const room = this.room(id);
    if (!isPerson && room.overrides.some((one) => one.isPerson)) return undefined;
    const undo = this.undoOfRoom(room);
    room.overrides = [];
    return undo;
  }

  /** An override then lasts until the new week's next slot. */
  setWeek(id: string, week: Week): Undo {
    const room = this.room(id);
    const before = room.week;
    room.week = week;
    room.overrides = room.overrides.map((one) => ({ ...one, slot: slotAt(week, this.nowMs).slot }));
    return () => void this.setWeek(id, before);
  }

  setHoliday(holiday: Holiday | undefined): Undo {
    const before = this.holiday;
    this.holiday = holiday && { ...holiday, fromMs: Math.max(holiday.fromMs, this.nowMs) };
    return this.undoOfHouse(() => Object.assign(this, { holiday: before }));
  }

  say(home: boolean): Undo {
    const { saidHome, away } = this;
    // Saying what the phone says already leaves it to the phone.
    this.saidHome = home && this.phoneLeftMs === undefined ? undefined : home;
    return this.undoOfHouse(() => Object.assign(this, { saidHome, away }));
  }

  private room(id: string) {
    return this.rooms.get(id) as Room;
  }

  private undoOfRoom(room: Room): Undo {
    const { mode, overrides } = room;
    return () => {
      Object.assign(room, { mode, overrides });
      this.catchUp();
    };
  }

  /** It also gives back the overrides that the request ended at once. */
  private undoOfHouse(putBack: () => void): Undo {
    const before = [...this.rooms.values()].map((room) => ({ room, overrides: room.overrides }));
    this.catchUp();
    const ended = before.filter(({ room, overrides }) => room.overrides.length < overrides.length);
    return () => {
      putBack();
      for (const { room, overrides } of ended) room.overrides = overrides;
      this.catchUp();
    };
  }

  private catchUp() {
    const { holiday, nowMs, stopwatchMs, phoneLeftMs = Infinity } = this;
    const away =
      this.saidHome === undefined ? stopwatchMs - phoneLeftMs >= TERMS.awayAfterMs : !this.saidHome;
    const holidayBegins = holiday !== undefined && !holiday.begun && holiday.fromMs <= nowMs;
    const endsAll = holidayBegins || (away && !this.away);
    this.away = away;
    if (holidayBegins) this.holiday = { ...holiday, begun: true };
    if (holiday && holiday.untilMs <= nowMs) this.holiday = undefined;
    for (const room of this.rooms.values()) {
      const runs = ({ endsMs, slot }: Override) =>
        endsMs === undefined ? slotAt(room.week, nowMs).slot <= slot : stopwatchMs < endsMs;
      room.overrides = endsAll ? [] : room.overrides.filter(runs);
    }
  }

  /** The table from `person` down. */
  private asked(room: Room): Target & { setpoint: number; modeBy?: Override; setpointBy?: Override } {
    const holiday = this.holiday?.begun ? this.holiday : undefined;
    const people = room.overrides.filter(({ isPerson }) => isPerson);
    const others = holiday ? [] : room.overrides.filter(({ isPerson }) => !isPerson);
    // A person's setpoint keeps out any other mode than the one that it was set for.
    const taps = people.filter(({ setpoint }) => setpoint !== undefined);
    const suitsTaps = ({ mode }: Override) => taps.every(({ cools }) => mode === (cools ? "cool" : "heat"));
    const modeBy = people.find(({ mode }) => mode) ?? others.find((one) => one.mode && suitsTaps(one));
    const mode = modeBy?.mode ?? room.mode;
    const cools = mode === "cool";
    const row = (reason: string, setpoint: number, setpointBy?: Override) => ({
      ...{ mode, modeBy, reason },
      ...{ setpoint, setpointBy },
    });
    const mirrored = (setpoint: number) => (cools && setpoint < 20 ? Math.min(30, 44 - setpoint) : setpoint);
    const counts = (one: Override) => one.setpoint !== undefined && one.cools === cools;

    const person = people.find(counts);
    if (person) return row("person", person.setpoint as number, person);
    if (holiday) return row("holiday", mirrored(holiday.setpoint));
    const other = others.find(counts);
    const usual = other
      ? row("override", other.setpoint as number, other)
      : row("week", mirrored(slotAt(room.week, this.nowMs).setpoint));
    const setback = mirrored(TERMS.setback);
    const saves = cools ? setback > usual.setpoint : setback < usual.setpoint;
    return this.away && saves ? row("away", setback) : usual;
  }

  /** The first three rows of the table. */
  private decide(room: Room): ReturnType<Oracle["asked"]> {
    const asked = this.asked(room);
    const isOpen = this.stopwatchMs - (room.openedMs ?? Infinity) >= TERMS.windowDelayMs;
    if (room.frost && !isOpen && asked.mode === "heat" && asked.setpoint >= 10)
      return { ...asked, reason: "frost" };
    if (room.frost) return { mode: "heat", setpoint: 10, reason: "frost" };
    if (asked.mode === "off") return { ...asked, reason: "off", setpointBy: undefined };
    if (isOpen && asked.mode === "cool") return { mode: "off", setpoint: 10, reason: "window" };
    if (isOpen) return { mode: "heat", setpoint: Math.min(10, asked.setpoint), reason: "window" };
    return asked;
  }
}
