import type { VNode } from "preact";
import type { AgentStatus } from "../../model/agent.js";
import { capitalise } from "../../model/words/names.js";
import { Facts, Note, Row, Section } from "../components/blocks.js";
import { Button } from "../components/button.js";
import { confirmFirst } from "../components/sheet.js";
import { useAnswer } from "../link/hooks.js";
import { call } from "../link/link.js";
import { PauseCard } from "../shell/agent-pause.js";
import { isPerson, useHouse } from "../state/house.js";
import { wording } from "../words/wording.js";
import { Allowances } from "./allowances.js";
import { StandingCard } from "./standing-card.js";
import { WeeklyReport } from "./weekly-report.js";

export function AgentsScreen(): VNode {
  const { standings } = useHouse();
  const status = useAnswer("agent.status", {}, "agent.updated").answer;
  return (
    <div class="page">
      <PauseCard always />
      <Allowances />
      <Note>
        After three mistakes in an hour, an agent has to ask before every change. Time or an owner restores
        it.
      </Note>
      {standings.length === 0 && (
        <div class="card list">
          <Row
            icon="check"
            tone="good"
            title="All in good standing"
            detail="No agent has made a mistake in the last hour"
          />
        </div>
      )}
      {standings.map((standing) => (
        <StandingCard key={standing.id} standing={standing} />
      ))}
      <WeeklyReport />
      {status?.model && <Assistant status={status} model={status.model} />}
      {status?.model && isPerson() && <Notes />}
    </div>
  );
}

function Assistant({
  status: { judge, today },
  model,
}: {
  status: AgentStatus;
  model: NonNullable<AgentStatus["model"]>;
}): VNode {
  const usage = ({ used, limit }: AgentStatus["today"]["turns"]): string =>
    `${wording.amount(used)} of ${wording.amount(limit)}`;
  return (
    <Section title="The assistant">
      <div class="card padded">
        <Facts
          facts={[
            ["Model", model.name],
            ["Runs", model.remote ? "Outside your home" : "In your home"],
            ["Replies checked by", judge ?? "No second model"],
            ["Requests today", usage(today.turns)],
            ["Tokens today", usage(today.tokens)],
          ]}
        />
      </div>
    </Section>
  );
}

function askToForget(id: string, text: string): void {
  confirmFirst({
    title: "Forget this?",
    consequence: `“${text}” cannot be had back.`,
    confirm: "Forget",
    look: "danger",
    onConfirm: () => call("agent.forget_note", { id }),
  });
}

function Notes(): VNode | null {
  const { answer } = useAnswer("agent.notes", {}, "agent.updated", "action.updated");
  if (!answer?.notes.length) return null;
  return (
    <Section title="What it remembers">
      <div class="card list">
        {answer.notes.map(({ id, at, text, tainted }) => (
          <Row
            key={id}
            title={text}
            detail={capitalise(wording.time(at)) + (tainted ? " · written after reading outside text" : "")}
          >
            <Button look="plain" onPress={() => askToForget(id, text)}>
              Forget
            </Button>
          </Row>
        ))}
      </div>
    </Section>
  );
}
