import { unescape as decode } from "node:querystring";
import type { Notice, NoticeEvent } from "../model/notice.js";

/** One POST. */
export interface Letter {
  url: string;
  headers: Record<string, string>;
  body: string | Uint8Array<ArrayBuffer>;
}

/** Somewhere that notices go. */
export interface Channel {
  /** The same for as long as it leads to the same receiver. */
  key: string;
  /** For the log, so it holds no secret. */
  name: string;
  events: readonly NoticeEvent[];
  /** Undefined if there is no longer anyone to write to. */
  write(notice: Notice): Letter | undefined | Promise<Letter | undefined>;
  /** The receiver has answered 404 or 410. */
  onGone?(): void;
}

const URGENT: readonly NoticeEvent[] = [
  "approval",
  "kill_switch",
  "protective_blocked",
  "lease_overdue",
  "storage",
  "outage",
];

export function isUrgent({ event }: Notice): boolean {
  return URGENT.includes(event);
}

/** Notices with one key are repeats of each other. A new card is never a repeat, since it must be answered. */
export function repeatKey({ event, approvalId, subject, actionId, message }: Notice): string {
  return `${event} ${approvalId ?? subject ?? actionId ?? message}`;
}

/** The screen that a tap on the notice opens. It is relative, since the app may be served under a path. */
export function screenOf({ approvalId, actionId }: Notice): string {
  if (approvalId) return "./#/approvals";
  return actionId ? "./#/activity" : "./";
}

/** Cuts a text so that, as a JSON string, it fits in a number of bytes. */
export function shorten(text: string, maxBytes: number): string {
  const fits = (candidate: string): boolean => Buffer.byteLength(JSON.stringify(candidate)) <= maxBytes;
  if (fits(text)) return text;
  let kept = [...text.slice(0, maxBytes)];
  while (!fits(`${kept.join("")}…`)) kept = kept.slice(0, Math.floor(kept.length * 0.95));
  return `${kept.join("")}…`;
}

/** `fetch` refuses a URL with a password in it, so that moves to the header. */
export function envelope(address: URL, token?: string): Omit<Letter, "body"> {
  const login = address.username || address.password ? decode(`${address.username}:${address.password}`) : "";
  const authorization = token ? `Bearer ${token}` : login && `Basic ${Buffer.from(login).toString("base64")}`;
  return {
    url: address.origin + address.pathname + address.search,
    headers: authorization ? { authorization } : {},
  };
}

export function jsonLetter(address: URL, token: string | undefined, content: object): Letter {
  const { url, headers } = envelope(address, token);
  return { url, headers: { "content-type": "application/json", ...headers }, body: JSON.stringify(content) };
}
