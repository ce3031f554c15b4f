import type { VNode } from "preact";
import type { OneOff, RulePause, RuleStatus } from "../../../model/rules.js";
import { capitalise, nameWords } from "../../../model/words/names.js";
import { REASONS } from "../../../model/words/verdicts.js";
import { Awaiting, Badge, Empty, Note, Row, Section } from "../../components/blocks.js";
import { Button, CallButton } from "../../components/button.js";
import { confirmFirst } from "../../components/sheet.js";
import { useAnswer } from "../../link/hooks.js";
import { call } from "../../link/link.js";
import { groupsOf } from "../../state/groups.js";
import { isPerson } from "../../state/house.js";
import { openSheet, type Tone } from "../../state/overlays.js";
import { statusOf } from "../../words/outcomes.js";
import { wording } from "../../words/wording.js";
import { RuleWhySheet } from "./rule-why.js";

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
  const title = wording.request({ request, params: request.params });
  const askToCancel = (): void =>
    confirmFirst({
      title: "Call it off?",
      consequence: `“${title}” is planned for ${wording.time(at)}. It would have to be asked for again.`,
      confirm: "Call it off",
      onConfirm: () => call("one_offs.cancel", { id }),
    });
  return (
    <Row icon="clock" title={title} detail={`${capitalise(wording.time(at))} · by ${wording.source(source)}`}>
      {isPerson() && <Button onPress={askToCancel}>Call off</Button>}
    </Row>
  );
}

/** How a rule stands. It is green only while nothing keeps it from its work. */
function stateOf({ paused, active, next_run, last_run, waiting }: RuleStatus): {
  words: string;
  tone?: Tone;
} {
  if (paused && !paused.devices) return { words: "Paused" };
  const results = last_run?.results ?? [];
  const isRehearsed = results.some(({ outcome }) => outcome === "dry_run");
  const isHeldUp = waiting.length > 0 || last_run?.problem !== undefined;
  if (!active) {
    const words = next_run ? `Next: ${wording.time(next_run)}` : "Watching for its moment";
    return { words, tone: isRehearsed ? undefined : isHeldUp ? "warn" : "good" };
  }
  const isPartlyDone = results.some(({ outcome }) => outcome === "executed");
  if (isRehearsed)
    return {
      words: isPartlyDone ? "Partly at work, partly rehearsing" : "Only rehearsing, so it changes nothing",
    };
  return isHeldUp ? { words: "Due now, but held up", tone: "warn" } : { words: "At work now", tone: "good" };
}

function pauseWords({ by, since, reason, devices }: RulePause): string {
  const scope = devices ? ` for ${devices.map((one) => wording.device(one)).join(", ")}` : "";
  return by
    ? `Paused${scope} by ${wording.person(by)}, ${wording.time(since)}.`
    : `It paused itself${scope}. ${reason}`;
}

async function pause({ id, protective }: RuleStatus): Promise<unknown> {
  const onConfirm = (): Promise<unknown> => call("rules.pause", { id });
  if (!protective) return onConfirm();
  return confirmFirst({
    title: `Pause “${nameWords(id)}”?`,
    consequence:
      "This rule protects your home. It will do nothing, whatever happens, until someone resumes it.",
    confirm: "Pause it",
    look: "danger",
    onConfirm,
  });
}

function RuleCard({ rule }: { rule: RuleStatus }): VNode {
  const { id, description, trigger, devices, protective, paused, last_run } = rule;
  const state = stateOf(rule);
  // A rehearsal is no obstacle to try again after, and the last run already tells of it.
  const waiting = rule.waiting.filter(({ detail }) => detail !== REASONS.dry_run);
  const kinds = groupsOf(last_run?.results ?? [], (result) => statusOf(result).label).map(
    ([result]) => result,
  );
  return (
    <article class="card padded stack tight" aria-label={nameWords(id)}>
      <Row
        icon={protective ? "shield" : "calendar"}
        tone={state.tone}
        title={nameWords(id)}
        detail={state.words}
      >
        {isPerson() && (
          <CallButton onPress={() => (paused ? call("rules.resume", { id }) : pause(rule))}>
            {paused ? "Resume" : "Pause"}
          </CallButton>
        )}
      </Row>
      {description ? (
        <p>{description}</p>
      ) : (
        <p>
          {devices.length > 0 && `Sets ${devices.map((one) => wording.device(one)).join(", ")}`}
          <small>
            As written: <code>{trigger}</code>
          </small>
        </p>
      )}
      <div class="inline">
        <small>{last_run ? `Last run: ${wording.time(last_run.at)}` : "Has not run yet"}</small>
        {kinds.map((result) => (
          <Badge key={result.id} {...statusOf(result)} />
        ))}
        <span class="at-end">
          <Button look="plain" onPress={() => openSheet(<RuleWhySheet id={id} />)}>
            {rule.active ? "Why?" : "Why not now?"}
          </Button>
        </span>
      </div>
      {kinds.map(
        (result) => result.reason !== "ok" && <small key={result.id}>{wording.verdict(result)}</small>,
      )}
      {last_run?.problem && (
        <Note tone="warn" icon="alert">
          {last_run.problem}
        </Note>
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
