/** What a battery really does in one of its modes. Makers differ, most of all on `hold`. */
export interface ModeEffect {
  charges: "never" | "from_sun" | "forced";
  discharges: "never" | "for_house" | "forced";
}

/** By mode, where a battery departs from the usual. */
export type ModeEffects = Readonly<Record<string, Partial<ModeEffect> | undefined>>;

const AUTO: ModeEffect = { charges: "from_sun", discharges: "for_house" };
const USUAL: Readonly<Record<string, ModeEffect>> = {
  charge: { charges: "forced", discharges: "never" },
  discharge: { charges: "never", discharges: "forced" },
  hold: { charges: "never", discharges: "never" },
};

/** For a battery whose `hold` stops only the discharge. */
export const CHARGES_IN_HOLD: ModeEffects = { hold: { charges: "from_sun" } };

/** A flow up to this is the inverter's own use. */
export const IDLE_W = 150;

export function effectOf(mode: string, effects: ModeEffects = {}): ModeEffect {
  const usual = USUAL[mode] ?? AUTO;
  const { charges = usual.charges, discharges = usual.discharges } = effects[mode] ?? {};
  return { charges, discharges };
}

/** Whether a mode does what a plan counts on. A `charge` that takes only spare sun cannot buy cheap power. */
export function keepsItsWord(mode: string, effects: ModeEffects | undefined): boolean {
  const { charges, discharges } = effectOf(mode, effects);
  if (mode === "charge") return charges === "forced";
  if (mode === "discharge") return discharges === "forced";
  return mode !== "hold" || (discharges === "never" && charges !== "forced");
}

/** 1 for a mode that forces a charge, -1 for one that forces a discharge, and else 0. */
export function forcedDirection({ charges, discharges }: ModeEffect): number {
  return charges === "forced" ? 1 : discharges === "forced" ? -1 : 0;
}

/** `flowW` is positive while it charges. A full battery that rests in `charge` contradicts nothing. */
export function contradicts({ charges, discharges }: ModeEffect, flowW: number): boolean {
  return (flowW > IDLE_W && charges === "never") || (flowW < -IDLE_W && discharges === "never");
}

export function bearsOut(effect: ModeEffect, flowW: number): boolean {
  const direction = forcedDirection(effect);
  return direction === 0 ? !contradicts(effect, flowW) : direction * flowW > IDLE_W;
}
