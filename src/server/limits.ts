import { SECOND_MS } from "../model/duration.js";
import { MAX_NESTING } from "../model/json.js";

const KIB = 1024;

/** What a caller may use. docs/api.md states each of these. */
export const LIMITS = {
  messageBytes: 256 * KIB,
  tokenlessBytes: 4 * KIB,
  /** Room for a request's deepest parameters, inside their envelope. */
  nesting: MAX_NESTING + 4,
  batchCalls: 32,
  /** Once the answers to a batch are this large, no more of its calls start. */
  batchBytes: 1024 * KIB,
  /** So many rows that a call asks for count as one more call, when its batch is weighed. */
  rowsPerCall: 16,
  pageBytes: 1024 * KIB,
  burstSeconds: 4,
  /** So much of a body or an answer counts as one more call. */
  bytesPerCall: 16 * KIB,
  runningCallsPerToken: 1024,
  /** The bodies of those calls, together. */
  runningBytesPerToken: 4096 * KIB,
  waitingCallsPerToken: 1024,
  switchCallsPerSecond: 50,
  wrongSecretsPerSecond: 50,
  connections: 2048,
  socketsPerToken: 128,
  anonymousSockets: 128,
  unsentBytes: 4096 * KIB,
  /** To send a request's headers, or a socket's `auth`. */
  greetingMs: 10 * SECOND_MS,
  requestMs: 30 * SECOND_MS,
  pingMs: 20 * SECOND_MS,
  silenceMs: 45 * SECOND_MS,
} as const;
