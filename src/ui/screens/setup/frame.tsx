import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { SetupStatus } from "../../../model/setup.js";
import { Awaiting, Empty, Note } from "../../components/blocks.js";
import { Button } from "../../components/button.js";
import { Form } from "../../components/fields.js";
import { useAnswer, useLive, useRefresh } from "../../link/hooks.js";
import { isOwner } from "../../state/house.js";
import { goTo, route } from "../../state/route.js";
import { useStore } from "../../state/store.js";
import { SETUP } from "./addresses.js";
import type { Draft } from "./draft.js";
import { FilesNotice } from "./notices.js";
import { saving } from "./saving.js";

const LOOK_AGAIN_MS = 5000;

export interface SetupProps {
  status: SetupStatus;
}

type View = (props: SetupProps) => VNode;

/** A screen for owners, on the daemon's present record of the config. */
export function setupScreen(View: View): () => VNode {
  return () =>
    isOwner() ? (
      <Frame View={View} />
    ) : (
      <Empty icon="wrench" title="For owners">
        An owner adds devices, makes rooms and chooses the tariff.
      </Empty>
    );
}

function Frame({ View }: { View: View }): VNode {
  const { answer: status, problem, reload } = useAnswer("setup.get", {}, "setup.updated", "snapshot.stale");
  const screen = useStore(route);
  const mine = useStore(saving);
  // An edit by hand sends no news.
  useRefresh(reload, status, LOOK_AGAIN_MS);
  useEffect(() => void (mine?.problem && reload()), [mine]);
  if (!status) return <Awaiting problem={problem} />;
  if (mine?.screen === screen && !mine.problem) {
    return (
      <div role="status" aria-busy="true">
        <Empty icon="clock" title="Saving…">
          The heating carries on meanwhile.
        </Empty>
      </div>
    );
  }
  return (
    <div class="page">
      {mine?.screen === screen && <Refusal problem={mine.problem ?? ""} />}
      <FilesNotice status={status} />
      <View status={status} />
    </div>
  );
}

function Refusal({ problem }: { problem: string }): VNode {
  const place = useRef<HTMLDivElement>(null);
  const [summary, ...details] = problem.split("\n");
  useEffect(() => void place.current?.scrollIntoView({ block: "center" }), [problem]);
  return (
    <div ref={place} role="alert">
      <Note tone="bad" icon="alert">
        {summary}
        {details.length > 0 && <pre>{details.join("\n")}</pre>}
      </Note>
    </div>
  );
}

interface SetupFormProps extends SetupProps {
  draft: Pick<Draft<unknown>, "isStale" | "discard">;
  /** The words of the button that saves. */
  verb: string;
  /** What is still missing. */
  fault?: string;
  onSave(): void;
  children: ComponentChildren;
}

export function SetupForm({ status, draft, verb, fault, onSave, children }: SetupFormProps): VNode {
  const isReady = useLive() && status.files === "in_force" && !draft.isStale && !fault;
  function cancel(): void {
    draft.discard();
    void goTo(SETUP);
  }
  return (
    <Form class="stack loose" onSubmit={() => isReady && onSave()}>
      {children}
      {draft.isStale && (
        <div class="stack tight" role="alert">
          <Note tone="warn" icon="alert">
            Someone else has changed this since you began, so yours cannot be saved.
          </Note>
          <Button onPress={draft.discard}>Start again from theirs</Button>
        </div>
      )}
      {fault && <Note>{fault}</Note>}
      <div class="buttons">
        <Button onPress={cancel}>Cancel</Button>
        <Button look="primary" disabled={!isReady}>
          {verb}
        </Button>
      </div>
    </Form>
  );
}
