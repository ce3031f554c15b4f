import type { Loan } from "../../connectors/steering/loan.js";
import type { Usage } from "../agent/allowance.js";
import type { SeenCalendar } from "../agent/alone/calendar-watch.js";
import type { Wakes } from "../agent/alone/waker.js";
import type { StoredConversation } from "../agent/conversations.js";
import type { Snapshot } from "../climate/actions.js";
import type { CorrectorMemory } from "../climate/corrector.js";
import type { HeatSourceMemory } from "../climate/heat-source.js";
import type { HygieneMemory } from "../climate/hygiene.js";
import type { Plans } from "../climate/plans.js";
import type { PresenceMemory } from "../climate/presence.js";
import type { ValveMemory } from "../climate/valve.js";
import type { ZoneMemory } from "../climate/zone.js";
import type { TenancyRecord } from "../dashboard/tenancy.js";
import type { Engagement } from "../door/kill-switch-state.js";
import type { Streak } from "../door/offers.js";
import type { Term } from "../door/rehearsals.js";
import type { Conduct } from "../door/trust.js";
import type { StoredFeed } from "../feed/feed.js";
import type { Measurements } from "../home/ages.js";
import type { Resolution } from "../home/whole-degrees.js";
import type { Note } from "../model/agent.js";
import type { AllowanceRecord } from "../model/allowance.js";
import type { State } from "../model/kinds.js";
import type { PropertyRecord } from "../model/records.js";
import type { RulePause } from "../model/rules.js";
import type { Voucher } from "../model/secret.js";
import type { Caller } from "../model/source.js";
import type { Press } from "../notify/buttons.js";
import type { Fault } from "../notify/fault.js";
import type { LifeSign } from "../notify/outage.js";
import type { SigningKeys, Subscriber } from "../notify/push.js";
import type { Held } from "../notify/repeats.js";
import type { Raised } from "../notify/waiting.js";
import type { Draw } from "../planner/draws.js";
import type { StoredGoal } from "../planner/goals/goal.js";
import type { Entry } from "../planner/ledger.js";
import type { Quarters } from "../planner/sources/quarter-feed.js";
import type { LastRun } from "../rules/engine/running-rule.js";
import type { StoredOneOff } from "../rules/one-offs.js";
import type { CodeRecord } from "../server/access/codes.js";
import type { Invitation } from "../server/access/pairings.js";
import type { Passkey } from "../server/access/passkeys.js";
import type { StoredToken } from "../server/access/tokens.js";
import type { Completions } from "../server/gateways/litellm.js";
import type { Tally } from "../store/usage.js";
import type { StoredHour } from "../weather/archive.js";
import type { Outlook } from "../weather/hours.js";

// Every key-value store in the database. Its name and the JSON of its items are part of the stored format.
declare module "../model/key-value-store.js" {
  interface KeyValueStores {
    "access.codes": CodeRecord;
    "access.pairings": Voucher<Invitation>;
    "access.passkeys": Passkey[];
    /** The holders of revoked tokens, by id, until the door has ended what they left waiting. */
    "access.revoked": Caller;
    "access.tickets": Voucher<string>;
    "access.tokens": StoredToken;
    addresses: string;
    agent_calendar: SeenCalendar;
    agent_conversations: StoredConversation;
    agent_news: number;
    agent_notes: Note;
    agent_pause: Engagement;
    agent_times: number;
    agent_usage: Usage;
    agent_wakes: Wakes;
    ages: Measurements;
    /** These two are by agent, action and device. */
    allowances: AllowanceRecord;
    approval_streaks: Streak;
    /** By a hash of the battery's address. */
    battery_loans: Loan;
    /** When a battery passed, by a hash of its address and mapping. */
    battery_trials: number;
    "climate.corrections": CorrectorMemory;
    "climate.heat_source": HeatSourceMemory;
    "climate.hygiene": HygieneMemory;
    "climate.plans": Plans;
    /** By the time from which each was in force. */
    "climate.past_plans": Plans;
    "climate.presence": PresenceMemory;
    "climate.rooms": ZoneMemory;
    /** By the id of a request. */
    "climate.undo": Snapshot;
    "climate.valves": ValveMemory;
    conduct: Conduct;
    dashboard: TenancyRecord;
    energy_draws: Record<string, Draw>;
    energy_ledger: Entry;
    energy_sources: StoredFeed<Quarters>;
    goals: StoredGoal;
    kill_switch: Engagement;
    litellm_completions: Completions;
    "notify.buttons": Voucher<Press>;
    "notify.faults": Fault;
    "notify.keys": SigningKeys;
    "notify.push": Subscriber;
    "notify.repeats": Held;
    "notify.waiting": Raised;
    "notify.life": LifeSign;
    one_offs: StoredOneOff;
    properties: Readonly<Record<string, PropertyRecord>>;
    rehearsals: Term;
    resolutions: Resolution;
    rule_drafts: number;
    rule_fingerprints: string;
    /** Its shape depends on the kind of rule. */
    rule_memory: unknown;
    rule_pauses: RulePause;
    rule_runs: LastRun;
    sonnen_modes: string;
    states: State;
    thinning: number;
    token_usage: Tally;
    /** By device, the readings of its kind that its connector never reports. */
    unreported: string[];
    /** By date, in UTC. */
    "weather.days": StoredHour[];
    "weather.source": StoredFeed<Outlook>;
  }
}
