import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { createSecureContext } from "node:tls";
import { CallError, messageOf } from "../model/errors.js";
import type { TlsSettings } from "./settings.js";

export interface Certificate {
  cert: Buffer;
  key: Buffer;
}

/** Reads the files, and checks that the key belongs to the certificate. */
export function readCertificate(directory: string, { cert_file, key_file }: TlsSettings): Certificate {
  try {
    const read = (file: string): Buffer => readFileSync(resolve(directory, file));
    const certificate = { cert: read(cert_file), key: read(key_file) };
    createSecureContext(certificate);
    return certificate;
  } catch (error) {
    const fix = "Name a certificate and its own private key, both in PEM.";
    throw new CallError("invalid", `tls cannot be used (${messageOf(error)}). ${fix}`);
  }
}
