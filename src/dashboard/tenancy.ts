import { z } from "zod";
import { newId } from "../model/id.js";
import { parseJson } from "../model/json.js";
import type { KeyValueStore } from "../model/key-value-store.js";
import type { DashboardContext } from "./context.js";

const KEY = "tenancy";

/** What a home has on the broker. */
export interface TenancyRecord {
  /** The id in the config, and the one in use. They differ once it has made way for another home. */
  wanted: string;
  id: string;
  /** When it was first shown under that id, if it has been. */
  sinceMs?: number;
  /** The topics on which it has left a retained message. */
  topics: string[];
}

const claim = z.object({ run: z.string(), since: z.number(), topics: z.array(z.string()) });
export type Claim = z.infer<typeof claim>;

/**
 * Remembers a home's id and topics. Two homes under one id would both obey each command, so each says that it is there
 * when it connects, and the later one moves. Claims are not retained, so a home that is set up afresh gets its old id.
 */
export class Tenancy {
  /** Tells its own claim from that of a copy of this home. */
  private readonly run = newId();
  private readonly store: KeyValueStore<TenancyRecord>;
  private record: TenancyRecord;

  constructor(private readonly context: DashboardContext) {
    const { id, keyValues } = context;
    this.store = keyValues("dashboard");
    const stored = this.store.get(KEY);
    this.record = stored?.wanted === id ? stored : { wanted: id, id, topics: stored?.topics ?? [] };
  }

  get id(): string {
    return this.record.id;
  }

  get isSettled(): boolean {
    return this.record.sinceMs !== undefined;
  }

  get topics(): readonly string[] {
    return this.record.topics;
  }

  claim(): string {
    return JSON.stringify({ run: this.run, since: this.sinceMs, topics: this.record.topics } satisfies Claim);
  }

  /** Another home's claim, if the text is one. */
  rivalIn(text: string): Claim | undefined {
    const { data } = claim.safeParse(parseJson(text));
    return data?.run === this.run ? undefined : data;
  }

  yieldsTo({ run, since }: Claim): boolean {
    const { sinceMs } = this;
    return since < sinceMs || (since === sinceMs && run < this.run);
  }

  /** Takes an id of its own. What the rival uses is no longer this home's to clear. */
  makeWayFor(rival: Claim): void {
    const { wanted, topics } = this.record;
    const id = `${wanted}_${newId().slice(-6)}`;
    this.save({ id, sinceMs: undefined, topics: topics.filter((topic) => !rival.topics.includes(topic)) });
  }

  settle(topics: string[]): void {
    if (!this.isSettled) this.save({ topics, sinceMs: this.context.clock.now() });
    else if (topics.join() !== this.topics.join()) this.save({ topics });
  }

  /** A newcomer is the latest, whatever its clock says. */
  private get sinceMs(): number {
    return this.record.sinceMs ?? Number.MAX_SAFE_INTEGER;
  }

  private save(change: Partial<TenancyRecord>): void {
    this.record = { ...this.record, ...change };
    this.store.putLater(KEY, this.record);
  }
}
