import type { AuthenticationResponseJSON, RegistrationResponseJSON } from "@simplewebauthn/server";
import type { Clock } from "../../model/clock.js";
import { MINUTE_MS } from "../../model/duration.js";
import { CallError, messageOf } from "../../model/errors.js";
import type { KeyValueStore } from "../../model/key-value-store.js";

type Json = Record<string, unknown>;

const CHALLENGE_MS = 2 * MINUTE_MS;
const ENROLMENT = "enrolment";

export interface Passkey {
  id: string;
  /** In base64url. */
  publicKey: string;
  counter: number;
  /** The name that it was made for. Under another it is useless. */
  rpId: string;
}

interface Site {
  expectedOrigin: string;
  expectedRPID: string;
}

const webAuthn = (): Promise<typeof import("@simplewebauthn/server")> => import("@simplewebauthn/server");

/** We ask for no attestation. Checking one would fetch the revocation lists that its certificates name. */
async function refuseAttestation({ response }: RegistrationResponseJSON): Promise<void> {
  const { decodeAttestationObject, isoBase64URL } = await import("@simplewebauthn/server/helpers");
  const attestation = decodeAttestationObject(isoBase64URL.toBuffer(response.attestationObject));
  const format = attestation.get("fmt");
  const isSelfSigned = format === "packed" && !attestation.get("attStmt").get("x5c");
  if (format !== "none" && !isSelfSigned) throw new Error("it carries an attestation");
}

/** WebAuthn credentials, by token id. */
export class Passkeys {
  /** A token has one open challenge, which is good for one purpose and one try. */
  private readonly challenges = new Map<string, { challenge: string; purpose: string; untilMs: number }>();

  constructor(
    private readonly keyValues: KeyValueStore<Passkey[]>,
    private readonly clock: Clock,
    private readonly origin: () => string | undefined,
  ) {}

  count(id: string): number {
    // The command line does not know the daemon's name, and counts them all.
    return (this.origin() ? this.usable(id) : (this.keyValues.get(id) ?? [])).length;
  }

  async beginEnrolment(id: string, userName: string): Promise<Json> {
    const options = await (await webAuthn()).generateRegistrationOptions({
      rpName: "Hearthgate",
      rpID: this.site().expectedRPID,
      userName,
      attestationType: "none",
      timeout: CHALLENGE_MS,
      excludeCredentials: this.usable(id).map((passkey) => ({ id: passkey.id })),
      authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
    });
    return this.open(id, ENROLMENT, options);
  }

  async finishEnrolment(id: string, credential: Json): Promise<void> {
    const expected = this.take(id, ENROLMENT);
    if (!expected) throw new CallError("forbidden", "No enrolment is under way. Begin again.");
    const response = credential as unknown as RegistrationResponseJSON;
    const { registrationInfo } = await refuseAttestation(response)
      .then(async () => (await webAuthn()).verifyRegistrationResponse({ response, ...expected }))
      .catch((error: unknown) => {
        throw new CallError("invalid", `The passkey was not accepted: ${messageOf(error)}`);
      });
    if (!registrationInfo) throw new CallError("invalid", "The passkey was not accepted.");
    const made = registrationInfo.credential;
    const publicKey = Buffer.from(made.publicKey).toString("base64url");
    this.store(id, { id: made.id, publicKey, counter: made.counter, rpId: expected.expectedRPID });
  }

  async challenge(id: string, purpose: string): Promise<Json> {
    const passkeys = this.usable(id);
    if (passkeys.length === 0) throw new CallError("conflict", "This token has no passkey.");
    const options = await (await webAuthn()).generateAuthenticationOptions({
      rpID: this.site().expectedRPID,
      timeout: CHALLENGE_MS,
      allowCredentials: passkeys.map((passkey) => ({ id: passkey.id })),
      userVerification: "required",
    });
    return this.open(id, purpose, options);
  }

  /** Resolves to why the answer fails, if it does. */
  async refusal(id: string, purpose: string, answer: Json): Promise<string | undefined> {
    const expected = this.take(id, purpose);
    if (!expected) return "The passkey's answer is too old, or was given for something else. Try again.";
    const passkey = this.usable(id).find((known) => known.id === answer.id);
    if (!passkey) return "That passkey is not enrolled for this token.";
    const response = answer as unknown as AuthenticationResponseJSON;
    const credential = { ...passkey, publicKey: new Uint8Array(Buffer.from(passkey.publicKey, "base64url")) };
    const checked = await (await webAuthn())
      .verifyAuthenticationResponse({ response, credential, ...expected })
      .catch(() => undefined);
    if (!checked?.verified) return "The passkey's answer is wrong.";
    this.store(id, { ...passkey, counter: checked.authenticationInfo.newCounter });
    return undefined;
  }

  private site(): Site {
    const origin = this.origin();
    if (origin) return { expectedOrigin: origin, expectedRPID: new URL(origin).hostname };
    throw new CallError("conflict", "Passkeys need an http.public_url with HTTPS and a domain name.");
  }

  private usable(id: string): Passkey[] {
    const { expectedRPID } = this.site();
    return (this.keyValues.get(id) ?? []).filter(({ rpId }) => rpId === expectedRPID);
  }

  private store(id: string, passkey: Passkey): void {
    this.keyValues.put(id, [
      ...(this.keyValues.get(id) ?? []).filter((other) => other.id !== passkey.id),
      passkey,
    ]);
  }

  private open(id: string, purpose: string, options: { challenge: string }): Json {
    const untilMs = this.clock.monotonic() + CHALLENGE_MS;
    this.challenges.set(id, { challenge: options.challenge, purpose, untilMs });
    return options;
  }

  private take(id: string, purpose: string): (Site & { expectedChallenge: string }) | undefined {
    const open = this.challenges.get(id);
    this.challenges.delete(id);
    if (open?.purpose !== purpose || this.clock.monotonic() >= open.untilMs) return undefined;
    return { ...this.site(), expectedChallenge: open.challenge };
  }
}
