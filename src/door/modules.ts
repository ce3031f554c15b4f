import type { Sender } from "../model/connector.js";
import type { Source } from "../model/source.js";
import { AgentPause } from "./agent-pause.js";
import { Allowances } from "./allowances.js";
import { Approvals } from "./approvals.js";
import { Assessor } from "./assessor.js";
import { Cards } from "./cards.js";
import { ClockWatch } from "./clock-watch.js";
import type { DoorContext } from "./context.js";
import { Dispatcher } from "./dispatcher.js";
import { Executor } from "./executor.js";
import { HoldsAndLeases } from "./holds-and-leases.js";
import { Intake } from "./intake.js";
import { KillSwitch } from "./kill-switch.js";
import { Leases } from "./leases.js";
import { Observer } from "./observer.js";
import { Offers } from "./offers.js";
import { PermitIssuer } from "./permits.js";
import { Plans } from "./plans.js";
import { Rehearsals } from "./rehearsals.js";
import { Revocations } from "./revocations.js";
import { Trust } from "./trust.js";
import { Undo } from "./undo.js";

/** The executor, and the modules around it. Each is handed the ones that it calls, and no others. */
export class DoorModules {
  readonly revocations: Revocations;
  readonly trust: Trust;
  readonly rehearsals: Rehearsals;
  readonly allowances: Allowances;
  readonly offers: Offers;
  readonly assessor: Assessor;
  readonly cards: Cards;
  readonly executor: Executor;
  readonly observer: Observer;
  readonly intake: Intake;
  readonly approvals: Approvals;
  readonly plans: Plans;
  readonly permits: PermitIssuer;
  readonly undo: Undo;
  readonly leases: Leases;
  readonly holdsAndLeases: HoldsAndLeases;
  readonly killSwitch: KillSwitch;
  readonly agentPause: AgentPause;
  readonly clockWatch: ClockWatch;

  constructor(
    readonly door: DoorContext,
    sender: Sender,
    dismiss: (source: Source) => void,
  ) {
    const dispatcher = new Dispatcher(door, sender);
    this.revocations = new Revocations(door, dismiss);
    this.trust = new Trust(door);
    this.rehearsals = new Rehearsals(door);
    this.agentPause = new AgentPause(door);
    this.allowances = new Allowances(door);
    this.offers = new Offers(door, this.allowances);
    this.assessor = new Assessor(door, this.trust, this.rehearsals, this.agentPause, this.allowances);
    this.cards = new Cards(door, this.assessor);
    this.executor = new Executor(door, this.assessor, dispatcher, this.cards, this.trust, this.offers);
    this.observer = new Observer(door, dispatcher);
    this.intake = new Intake(door, this.executor, this.revocations);
    this.approvals = new Approvals(door, this.executor, this.cards, this.trust, this.revocations);
    this.plans = new Plans(this.cards, this.approvals);
    this.permits = new PermitIssuer(door, this.intake, this.executor, this.assessor, this.revocations);
    this.holdsAndLeases = new HoldsAndLeases(door);
    this.undo = new Undo(door, this.executor, this.trust, this.holdsAndLeases, this.offers);
    this.leases = new Leases(door, this.executor, dispatcher);
    this.killSwitch = new KillSwitch(door, this.leases, this.undo);
    this.clockWatch = new ClockWatch(door);
  }
}
