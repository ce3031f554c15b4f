import type { generateText, LanguageModel, ModelMessage, SystemModelMessage } from "ai";
import type { ModelSettings } from "../settings.js";

export type ProviderOptions = Parameters<typeof generateText>[0]["providerOptions"];

export interface Prompt {
  /** What all turns share, and then this turn's briefing, if it has one. */
  system: SystemModelMessage[];
  messages: ModelMessage[];
}

/** What one protocol needs, beyond what the AI SDK does for all. */
export interface Provider {
  model(settings: ModelSettings, send: typeof fetch): LanguageModel;
  options?: ProviderOptions;
  /** Whether it holds a call to its schema, if that must be said. */
  strict?: boolean;
  /** Its reasoning is signed together with all that came before, and refused once any of that has changed. */
  bindsReasoning?: boolean;
  prepare?(prompt: Prompt, settings: ModelSettings): Prompt;
  /** The keys of an answer that go back as they came, in place of the SDK's reasoning. */
  fieldsOf?(body: unknown): Record<string, unknown>;
}
