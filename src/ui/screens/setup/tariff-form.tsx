import type { VNode } from "preact";
import { Note, Section } from "../../components/blocks.js";
import { Select } from "../../components/fields.js";
import { call } from "../../link/link.js";
import { useHouse } from "../../state/house.js";
import { SETUP } from "./addresses.js";
import { useDraft } from "./draft.js";
import { SetupForm, type SetupProps } from "./frame.js";
import { PriceFields } from "./price-fields.js";
import { choiceOf, SOURCES, type TypedPrice, typedOf } from "./prices.js";
import { save } from "./saving.js";

const SIDES = [
  ["import_price", "What you pay"],
  ["export_price", "What you earn by exporting"],
] as const;

type Side = (typeof SIDES)[number][0];

export function TariffForm({ status }: SetupProps): VNode {
  const { choice, by_hand, revision } = status.tariff;
  const draft = useDraft(
    {
      currency: useHouse().currency ?? "EUR",
      import_price: typedOf(choice?.import_price),
      export_price: typedOf(choice?.export_price),
    },
    revision,
  );
  const { currency } = draft.value;
  const open = SIDES.map(([side]) => side).filter((side) => !by_hand.includes(side));
  const lacksPeriod = open.some(
    (side) => draft.value[side].source === "time-of-use" && draft.value[side].periods.length === 0,
  );
  function set(side: Side, typed: TypedPrice): void {
    const ofSource = typed.source === draft.value[side].source ? undefined : SOURCES[typed.source].currency;
    draft.set({ ...draft.value, [side]: typed, currency: ofSource ?? currency });
  }
  function write(): Promise<string> {
    const prices = Object.fromEntries(
      open.map((side) => [side, choiceOf(draft.value[side], choice?.[side])]),
    );
    return call("setup.set_tariff", { currency, ...prices, revision: draft.revision }).then(() => SETUP);
  }
  return (
    <SetupForm
      {...{ status, draft }}
      verb="Save"
      fault={lacksPeriod ? "Add a period, or choose one price." : undefined}
      onSave={() => save(write, "The tariff is in force.")}
    >
      <Select
        label="Currency"
        value={currency}
        options={[...new Set([...Intl.supportedValuesOf("currency"), currency])].map((code) => [code, code])}
        onChange={(chosen) => draft.set({ ...draft.value, currency: chosen })}
      />
      {SIDES.map(([side, title]) => (
        <Section key={side} title={title}>
          <fieldset class="card padded stack tight" aria-label={title}>
            {open.includes(side) ? (
              <PriceFields
                typed={draft.value[side]}
                present={choice?.[side]}
                currency={currency}
                optional={side === "export_price"}
                onChange={(typed) => set(side, typed)}
              />
            ) : (
              <p>This price has a token or an address of its own, so it is changed on your home server.</p>
            )}
          </fieldset>
        </Section>
      ))}
      <Note>
        Tibber needs a token, so it is chosen on your home server. A secret never passes through the app.
      </Note>
    </SetupForm>
  );
}
