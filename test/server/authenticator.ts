import { createHash, generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { isoCBOR } from "@simplewebauthn/server/helpers";
import type { Json } from "./clients.js";

const PRESENT = 0x01;
const VERIFIED = 0x04;
const HAS_CREDENTIAL = 0x40;

const sha256 = (data: string | Buffer) => createHash("sha256").update(data).digest();
const text = (bytes: Uint8Array) => Buffer.from(bytes).toString("base64url");
const cbor = (entries: [string | number, Json][]) => isoCBOR.encode(new Map(entries));

/** A passkey in software: a real P-256 key that answers as WebAuthn says. */
export function authenticator(origin: string) {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const id = randomBytes(16);
  const named = { id: text(id), rawId: text(id), type: "public-key", clientExtensionResults: {} };
  let counter = 0;
  const head = (flags: number) =>
    Buffer.concat([sha256(new URL(origin).hostname), Buffer.from([flags, 0, 0, 0, ++counter])]);

  return {
    create({ challenge }: Json, format = "none") {
      const { x = "", y = "" } = publicKey.export({ format: "jwk" });
      const point = [x, y].map((half) => Buffer.from(half, "base64url"));
      const key = cbor([
        [1, 2],
        [3, -7],
        [-1, 1],
        [-2, point[0]],
        [-3, point[1]],
      ]);
      const credential = [Buffer.alloc(16), Buffer.from([0, id.length]), id, key];
      const authData = Buffer.concat([head(PRESENT | VERIFIED | HAS_CREDENTIAL), ...credential]);
      const attestation = cbor([
        ["fmt", format],
        ["attStmt", new Map()],
        ["authData", authData],
      ]);
      const client = Buffer.from(JSON.stringify({ type: "webauthn.create", challenge, origin }));
      return { ...named, response: { attestationObject: text(attestation), clientDataJSON: text(client) } };
    },
    get({ challenge }: Json, { page = origin, verified = true } = {}) {
      const data = head(PRESENT | (verified ? VERIFIED : 0));
      const client = Buffer.from(JSON.stringify({ type: "webauthn.get", challenge, origin: page }));
      const signature = text(sign("sha256", Buffer.concat([data, sha256(client)]), privateKey));
      return {
        ...named,
        response: { authenticatorData: text(data), clientDataJSON: text(client), signature },
      };
    },
  };
}
