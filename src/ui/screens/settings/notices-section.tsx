import type { VNode } from "preact";
import type { NoticeEvent } from "../../../model/notice.js";
import { Row, Section } from "../../components/blocks.js";
import { Switch } from "../../components/fields.js";
import { useAnswer, useTask } from "../../link/hooks.js";
import { call } from "../../link/link.js";
import { groupsOf } from "../../state/groups.js";

const TROUBLE = "Trouble with a device or rule";
const SERVER = "Trouble with the home server";

/** People choose by these few kinds. Every event belongs to one. */
const KINDS: Record<NoticeEvent, string> = {
  approval: "Requests that wait for a yes",
  action: "Every automatic change",
  kill_switch: "Stopping and resuming",
  protective_blocked: TROUBLE,
  lease_overdue: TROUBLE,
  lease_ended: TROUBLE,
  command_lost: TROUBLE,
  device_silent: TROUBLE,
  rule_paused: TROUBLE,
  room: "A room needs attention",
  planner: "The energy planner",
  trust_lost: "An agent losing trust",
  weekly_report: "The weekly report",
  allowance: "An agent earning or losing an allowance",
  rehearsal_ending: "A rehearsal ending",
  message: "Messages from rules and the assistant",
  clock_behind: SERVER,
  storage: SERVER,
  outage: SERVER,
  reload_failed: SERVER,
};

async function subscribe(publicKey: string, events?: NoticeEvent[]): Promise<void> {
  // Safari asks for permission only as the first thing after a tap.
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error(
      "This phone blocks notifications from Hearthgate. Allow them in its settings, and try again.",
    );
  }
  const { pushManager } = await navigator.serviceWorker.ready;
  const subscribed = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey });
  const { p256dh = "", auth = "" } = subscribed.toJSON().keys ?? {};
  await call("push.subscribe", {
    subscription: { endpoint: subscribed.endpoint, keys: { p256dh, auth } },
    events,
  });
}

async function unsubscribe(): Promise<void> {
  await call("push.unsubscribe", {});
  const { pushManager } = await navigator.serviceWorker.ready;
  await (await pushManager.getSubscription())?.unsubscribe();
}

export function NoticesSection(): VNode {
  const why = isSecureContext ? "On an iPhone, first add this app to the Home Screen" : "Needs HTTPS";
  return (
    <Section title="Notifications">
      <div class="card list">
        {isSecureContext && "PushManager" in window ? (
          <Choices />
        ) : (
          <Row title="Not available here" detail={why} />
        )}
      </div>
    </Section>
  );
}

function Choices(): VNode {
  const { answer, problem, reload } = useAnswer("push.get", {});
  const task = useTask();
  if (!answer) return <Row title="Notify this phone" detail={problem} />;
  const { public_key, endpoint, events } = answer;
  const choice = (title: string, on: boolean, change: (on: boolean) => Promise<void>): VNode => (
    <Row key={title} title={title}>
      <Switch
        label={title}
        on={on}
        disabled={!task.ready}
        onChange={(wanted) => task.run(() => change(wanted).then(reload))}
      />
    </Row>
  );
  const kinds = endpoint ? groupsOf(Object.keys(KINDS) as NoticeEvent[], (event) => KINDS[event]) : [];
  return (
    <>
      {choice("Notify this phone", endpoint !== undefined, (on) =>
        on ? subscribe(public_key) : unsubscribe(),
      )}
      {kinds.map((kind) =>
        choice(
          KINDS[kind[0]],
          kind.some((event) => events.includes(event)),
          (on) =>
            subscribe(public_key, [...events.filter((event) => !kind.includes(event)), ...(on ? kind : [])]),
        ),
      )}
    </>
  );
}
