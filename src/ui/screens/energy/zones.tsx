import type { VNode } from "preact";
import type { ZoneFit, ZonePlan } from "../../../model/energy.js";
import { count } from "../../../model/words/names.js";
import { Row, Section } from "../../components/blocks.js";
import { iconOfDevice } from "../../components/pictures.js";
import { useAnswer } from "../../link/hooks.js";
import { homeNowMs } from "../../state/home-clock.js";
import { deviceOf } from "../../state/house.js";
import { wording } from "../../words/wording.js";
import { ChangeRow } from "./plan-list.js";

const QUALITIES: Record<ZoneFit["quality"], string> = {
  learning: "Still learning",
  good: "Its model fits well",
  poor: "Its model fits poorly",
};

function fitWords({ quality, days, error_c }: ZoneFit): string {
  if (error_c === undefined || days < 1) return `${QUALITIES[quality]}.`;
  const error = wording.difference(Math.max(0.1, error_c), "°C");
  return `${QUALITIES[quality]}: after ${count(Math.floor(days), "day")}, it is about ${error} out two hours ahead.`;
}

function ZoneRow({ zone: { id, status, detail, fit }, title }: { zone: ZonePlan; title: string }): VNode {
  const device = deviceOf(id);
  return (
    <Row
      icon={device && iconOfDevice(device)}
      tone={fit?.quality === "poor" ? "warn" : status === "planning" ? "good" : undefined}
      title={title}
      detail={`${detail} ${fit ? fitWords(fit) : ""}`}
    />
  );
}

export function Zones({ zones }: { zones: readonly ZonePlan[] }): VNode {
  return (
    <Section title="Rooms and hot water">
      <div class="card list">
        {zones.map((zone) => (
          <ZoneRow key={zone.id} zone={zone} title={wording.device(zone.id)} />
        ))}
      </div>
    </Section>
  );
}

/** One room's part of the plan, for its own sheet. A home with no weather has nothing to show here. */
export function RoomPlan({ id }: { id: string }): VNode | null {
  const { answer: plan } = useAnswer("energy.plan", {}, "energy.updated");
  const zone = plan?.zones.find((one) => one.id === id);
  if (!plan || !zone || plan.slots.every(({ outdoor_c }) => outdoor_c === undefined)) return null;
  const next = plan.changes.find(({ device, until }) => device === id && Date.parse(until) > homeNowMs());
  return (
    <Section title="Plan">
      <div class="inset list">
        {next && <ChangeRow change={next} />}
        <ZoneRow
          zone={zone}
          title={zone.status === "planning" ? "Planned with the weather" : "Not steered now"}
        />
      </div>
    </Section>
  );
}
