import { z } from "zod";

export const noticeEvent = z.enum([
  "approval",
  "action",
  "kill_switch",
  "protective_blocked",
  "lease_overdue",
  "lease_ended",
  "command_lost",
  "device_silent",
  "rule_paused",
  "rehearsal_ending",
  "trust_lost",
  "allowance",
  "clock_behind",
  "storage",
  "outage",
  "reload_failed",
  "planner",
  "room",
  "message",
  "weekly_report",
]);
export type NoticeEvent = z.infer<typeof noticeEvent>;

/** Something that a person must hear. Its message names the rule or device. */
export interface Notice {
  /** `action` is a change that a rule, the planner or an agent made by itself, and that can be undone. */
  event: NoticeEvent;
  title: string;
  message: string;
  /** Notices with the same event and subject are repeats, and are joined. Left out, the message is the subject. */
  subject?: string;
  /** The card that a Reject button would reject. */
  approvalId?: string;
  /** The action that an Undo button would take back. */
  actionId?: string;
  /** When its button stops working, on the wall clock. */
  expiresAtMs?: number;
}

/** One way by which the home reaches a person. */
export const channelStatus = z.object({
  kind: z.enum(["notices", "heartbeat"]),
  /** Such as `ntfy at ntfy.sh`. It holds no secret. */
  name: z.string(),
  fault: z
    .object({ why: z.string(), since: z.string() })
    .optional()
    .describe("Until something gets through again"),
});
export type ChannelStatus = z.infer<typeof channelStatus>;

/** Never waits and never throws. */
export type Notify = (notice: Notice) => void;
