import type { VNode } from "preact";
import type { OneOff, RulePause, RuleStatus } from "../../model/rules.js";
import { capitalise, nameWords } from "../../model/words/names.js";
import { Awaiting, Badge, Empty, Note, Row, Section } from "../components/blocks.js";
import { CallButton } from "../components/button.js";
import { useAnswer } from "../link/hooks.js";
import { call } from "../link/link.js";
import { groupsOf } from "../state/groups.js";
import { isPerson } from "../state/house.js";
import { statusOf } from "../words/outcomes.js";
import { wording } from "../words/wording.js";

export function RulesScreen(): VNode {
  const { answer, problem } = useAnswer("rules.list", {}, "rules.updated");
  const oneOffs = useAnswer("one_offs.list", {}, "rules.updated").answer?.one_offs ?? [];
  return (
    <div class="page wide">
      {oneOffs.length > 0 && (
        <Section title="Just once">
          <div class="card list">
            {oneOffs.map((oneOff) => (
              <OneOffRow key={oneOff.id} oneOff={oneOff} />
            ))}
          </div>
        </Section>
      )}
      {!answer && <Awaiting problem={problem} />}
      {answer?.rules.length === 0 && (
        <Empty icon="calendar" title="No rules yet">
          Ask the assistant to draft one, or add a file to <code>rules/</code> on your home server.
        </Empty>
      )}
      <div class="halves">
        {answer?.rules.map((rule) => (
          <RuleCard key={rule.id} rule={rule} />
        ))}
      </div>
    </div>
  );
}

function OneOffRow({ oneOff: { id, at, source, request } }: { oneOff: OneOff }): VNode {
  return (
    <Row
      icon="clock"
      title={wording.request({ request, params: request.params })}
      detail={`${capitalise(wording.time(at))} · by ${wording.source(source)}`}
    >
      {isPerson() && <CallButton onPress={() => call("one_offs.cancel", { id })}>Cancel</CallButton>}
    </Row>
  );
}

function nextWords({ paused, active, next_run }: RuleStatus): string {
  if (paused && !paused.devices) return "Paused";
  if (active) return "At work now";
  return next_run ? `Next: ${wording.time(next_run)}` : "Watching for its moment";
}

function pauseWords({ by, since, reason, devices }: RulePause): string {
  const scope = devices ? ` for ${devices.map((one) => wording.device(one)).join(", ")}` : "";
  return by
    ? `Paused${scope} by ${wording.person(by)}, ${wording.time(since)}.`
    : `It paused itself${scope}. ${reason}`;
}

function RuleCard({ rule }: { rule: RuleStatus }): VNode {
  const { id, description, trigger, protective, paused, last_run, waiting } = rule;
  const kinds = groupsOf(last_run?.results ?? [], (result) => statusOf(result).label).map(
    ([result]) => result,
  );
  return (
    <article class="card padded stack tight" aria-label={nameWords(id)}>
      <Row
        icon={protective ? "shield" : "calendar"}
        tone={paused ? undefined : "good"}
        title={nameWords(id)}
        detail={nextWords(rule)}
      >
        {isPerson() && (
          <CallButton onPress={() => call(paused ? "rules.resume" : "rules.pause", { id })}>
            {paused ? "Resume" : "Pause"}
          </CallButton>
        )}
      </Row>
      <p>{description ?? capitalise(trigger)}</p>
      <div class="inline">
        <small>{last_run ? `Last run: ${wording.time(last_run.at)}` : "Has not run yet"}</small>
        {kinds.map((result) => (
          <Badge key={result.id} {...statusOf(result)} />
        ))}
      </div>
      {kinds.map(
        (result) => result.reason !== "ok" && <small key={result.id}>{wording.verdict(result)}</small>,
      )}
      {paused && (
        <Note tone="warn" icon="alert">
          {pauseWords(paused)} {protective && "It does not protect your home meanwhile."}
        </Note>
      )}
      {waiting.map(({ device, detail }) => (
        <Note key={device} icon="clock">
          It will try {wording.device(device)} again. {detail}
        </Note>
      ))}
    </article>
  );
}
