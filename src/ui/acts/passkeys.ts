import type {
  PublicKeyCredentialCreationOptionsJSON,
  PublicKeyCredentialRequestOptionsJSON,
} from "@simplewebauthn/browser";
import type { Proof } from "../../model/access.js";
import { call, readHouse } from "../link/link.js";
import { house } from "../state/house.js";
import { enrolment } from "../state/session.js";

export function passkeysWorkHere(): boolean {
  return "PublicKeyCredential" in window && location.origin === house().passkey_origin;
}

/** Browsers give one error for a cancelled prompt, a timeout and a missing key, in words meant for developers. */
function inPlainWords(error: Error): never {
  throw error.name === "NotAllowedError" ? new Error("No passkey was used, so nothing was sent.") : error;
}

/** The answer is good for the one approval named, or without one for pairing and enrolling. */
export async function provePasskey(approvalId?: string): Promise<Proof> {
  const { startAuthentication } = await import("@simplewebauthn/browser");
  const options: unknown = await call("passkey.challenge", { approval_id: approvalId });
  const optionsJSON = options as PublicKeyCredentialRequestOptionsJSON;
  return { passkey: { ...(await startAuthentication({ optionsJSON }).catch(inPlainWords)) } };
}

export async function addPasskey(proof: Proof & { ticket?: string }): Promise<void> {
  const { startRegistration } = await import("@simplewebauthn/browser");
  const options: unknown = await call("passkey.begin", proof);
  const optionsJSON = options as PublicKeyCredentialCreationOptionsJSON;
  await call("passkey.finish", {
    credential: { ...(await startRegistration({ optionsJSON }).catch(inPlainWords)) },
  });
  enrolment.set(undefined);
  await readHouse();
}
