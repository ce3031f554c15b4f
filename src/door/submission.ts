import { hash } from "node:crypto";
import type { ActionRequest, Params, RequestContext } from "../model/action.js";
import { canonicalJson } from "../model/json.js";
import type { ActionRecord, CardRecord, Earlier } from "../model/records.js";
import type { Source } from "../model/source.js";
import type { Grant } from "../policy/facts.js";

/** A request on its way through the door, with what only the door's own modules can add to it. */
export interface Submission {
  id: string;
  source: Source;
  request: ActionRequest;
  context: RequestContext;
  /** The caller gets a permit and sends for itself, as a gateway does. */
  delegated?: boolean;
  grants?: readonly Grant[];
  /** The card as the person saw it. */
  approval?: { card: CardRecord; by: string };
  /** For a request that waits on a card: when it was made, on the wall clock. */
  askedAtMs?: number;
  /** For the same: what it would have replaced then, if its handler can rebase it. */
  base?: Params;
  reversal?: {
    of: string;
    purpose: NonNullable<ActionRecord["purpose"]>;
    /** What each property goes back to, with its stamp and the lease that it had. */
    restores?: Readonly<Record<string, Earlier>>;
    startsHold?: boolean;
    /** Who ended the lease before its time. */
    endedBy?: Source;
  };
  /** Whether the request's token has been revoked since it was submitted. */
  isRevoked?: () => boolean;
  /** Runs in the transaction that writes the intent. */
  alongside?: () => void;
}

/** A request's queue key: its device, or else its own id, which only its approval or undo shares. */
export function turnOf({ id, request }: Pick<Submission, "id" | "request">): string {
  return request.device === undefined ? `request ${id}` : deviceTurn(request.device);
}

export function deviceTurn(device: string): string {
  return `device ${device}`;
}

export function hashParams(params: Params): string {
  return hash("sha256", canonicalJson(params));
}

/** A key that is equal for requests with the same action, device, params and lease, whatever their id and reason. */
export function contentOf({ request, paramsHash }: Pick<ActionRecord, "request" | "paramsHash">): string {
  const { action, device, params, for: lease } = request;
  return canonicalJson({ action, device, params: paramsHash ?? hashParams(params), lease });
}
