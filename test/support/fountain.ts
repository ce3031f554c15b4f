import { onTestFinished, vi } from "vitest";
import { fountain } from "./fountain-kind.js";

/** Adds the one line to the list of kinds. Only what is imported after this call knows the new kind. */
export function registerFountain() {
  vi.resetModules();
  vi.doMock("../../src/model/kinds/all.js", async (original) => ({
    ...(await original<object>()),
    fountain,
  }));
  onTestFinished(() => {
    vi.doUnmock("../../src/model/kinds/all.js");
    vi.resetModules();
  });
}

export const fountainHome = {
  devices: { pond: { kind: "fountain", state: { jet: "still", height: 2 } } },
  actions: {
    "fountain.set": {
      tier: 1,
      undo: "restore",
      dry_run: false,
      params: { jet: { type: "string" }, height: { min: 0, max: 4 } },
    },
  },
};
