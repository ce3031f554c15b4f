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
  /** Its caller does the sending. */
  delegated?: boolean;
  grants?: readonly Grant[];
  /** The card as the person saw it. */
  approval?: { card: CardRecord; by: string };
  reversal?: {
    of: string;
    purpose: NonNullable<ActionRecord["purpose"]>;
    /** What each property goes back to, with its stamp and the lease that it had. */
    restores?: Readonly<Record<string, Earlier>>;
    startsHold?: boolean;
  };
  /** The token behind it has been revoked since it was asked. */
  isRevoked?: () => boolean;
  /** Runs in the transaction that writes the intent. */
  alongside?: () => void;
}

/** Requests for one device take turns. One with no device waits only for its own approval or undo. */
export function turnOf({ id, request }: Pick<Submission, "id" | "request">): string {
  return request.device === undefined ? `request ${id}` : deviceTurn(request.device);
}

export function deviceTurn(device: string): string {
  return `device ${device}`;
}

export function hashParams(params: Params): string {
  return hash("sha256", canonicalJson(params));
}

/** Equal for two requests that ask for the same thing, whatever their ids and words. */
export function contentOf({ request, paramsHash }: Pick<ActionRecord, "request" | "paramsHash">): string {
  const { action, device, params, for: lease } = request;
  return canonicalJson({ action, device, params: paramsHash ?? hashParams(params), lease });
}
