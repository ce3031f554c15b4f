import { CallError } from "../../model/errors.js";

/** A full disk or a missing right is the person's to mend, and needs no stack trace. */
export function explainFailure(what: string, error: unknown): unknown {
  return error instanceof Error && "code" in error
    ? new CallError("unavailable", `${what}: ${error.message}.`)
    : error;
}
