import { z } from "zod";
import type { Command } from "./command.js";
import { type Caller, type Role, role } from "./source.js";

// Authentication: tokens, pairings, and the second factors that a step-up asks for.

/** The roles of people who may read the home, as opposed to those of programs. */
export const HOUSEHOLD: readonly Role[] = ["owner", "member", "viewer"];

/** Whoever runs a command in the home's own folder. */
export const SHELL: Caller = { name: "shell", role: "owner" };
/** Whoever taps a button on an ntfy notice. */
export const NTFY: Caller = { name: "ntfy", role: "member" };

export const tokenName = z
  .string()
  .regex(
    /^[\p{L}\p{N}](?:[\p{L}\p{M}\p{N} _.'’@-]{0,62}[\p{L}\p{M}\p{N}_])?$/u,
    "must be a name of up to 64 letters, digits, spaces and _ . ' @ -, such as anna_phone",
  );

export const caller = z.object({ name: z.string(), role });

export const factors = z.object({ totp: z.boolean(), passkeys: z.number() });
export type Factors = z.infer<typeof factors>;

export const tokenSummary = caller.extend({ created_at: z.string(), created_by: z.string(), factors });
export type TokenSummary = z.infer<typeof tokenSummary>;

/** WebAuthn's own JSON, as the browser gave it or takes it. */
export const webAuthnJson = z.record(z.string(), z.unknown());

/** A second factor: a one-time code or a passkey's answer. */
export const proof = z.strictObject({
  code: z.string().max(32).optional().describe("A one-time code"),
  passkey: webAuthnJson.optional().describe("The answer to passkey.challenge"),
});
export type Proof = z.infer<typeof proof>;

export const pairing = z.object({
  /** Opens the app. The code is in its fragment, which no server or proxy logs. */
  url: z.string(),
  expires_at: z.string(),
});
export type Pairing = z.infer<typeof pairing>;

/** Tokens, read-only. An id stands for one token, and never for a later one of the same name. */
export interface TokenView {
  idOf(name: string): string | undefined;
  /** Undefined once it has been revoked. */
  holderOf(id: string): Caller | undefined;
}

/** A POST outside `/v1` that takes no token, because its input holds a single-use secret. */
export interface OpenCommand<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType>
  extends Pick<Command<Input, Output>, "name" | "summary" | "input" | "output"> {
  path: string;
  /** Pages of other sites may call it. */
  crossOrigin?: boolean;
  run(input: z.output<Input>): z.input<Output> | Promise<z.input<Output>>;
}
