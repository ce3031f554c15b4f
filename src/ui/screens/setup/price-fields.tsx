import type { VNode } from "preact";
import type { PriceChoice } from "../../../model/setup.js";
import { WEEKDAYS } from "../../../model/time-units.js";
import { capitalise } from "../../../model/words/names.js";
import { Note } from "../../components/blocks.js";
import { Button } from "../../components/button.js";
import { Field, Select } from "../../components/fields.js";
import { LOCALE, wording } from "../../words/wording.js";
import { keysOf, SOURCES, type TypedPeriod, type TypedPrice } from "./prices.js";

const QUARTER_HOUR_S = 900;
const MOST_PERIODS = 24;
/** Bills in these give a kWh's price in cents, and one of several whole units is surely that. */
const IN_CENTS = ["EUR", "GBP", "CHF", "USD", "AUD", "CAD", "NZD"];
const DAY_SETS = { "": "Every day", "mon,tue,wed,thu,fri": "Weekdays", "sat,sun": "Weekend" };

interface AmountProps {
  label: string;
  currency: string;
  value: string;
  optional?: boolean;
  onChange(value: string): void;
}

function Amount({ label, currency, value, optional, onChange }: AmountProps): VNode {
  const amount = Number(value);
  return (
    <>
      <Field
        {...{ value, onChange }}
        label={`${label} (${currency})`}
        type="number"
        step="any"
        required={!optional}
      />
      {IN_CENTS.includes(currency) && Math.abs(amount) >= 3 && (
        <Note tone="warn" icon="alert">
          That is {wording.money(amount, currency)} for one kWh. For{" "}
          {wording.money(amount / 100, currency, 4)}, type {Number((amount / 100).toFixed(6))}.
        </Note>
      )}
    </>
  );
}

interface PeriodProps {
  period: TypedPeriod;
  currency: string;
  place: number;
  /** With nothing, it is removed. */
  onChange(period?: TypedPeriod): void;
}

function PeriodFields({ period, currency, place, onChange }: PeriodProps): VNode {
  const days = String(period.days ?? "");
  const asWritten = days in DAY_SETS ? {} : { [days]: (period.days ?? []).map(capitalise).join(", ") };
  const months = period.months?.map((month) =>
    new Date(2000, month - 1).toLocaleString(LOCALE, { month: "short" }),
  );
  const time = (key: "from" | "to", label: string): VNode => (
    <Field
      required
      label={label}
      type="time"
      step={QUARTER_HOUR_S}
      value={period[key].replace("24:", "00:").padStart(5, "0")}
      onChange={(value) => onChange({ ...period, [key]: value })}
    />
  );
  return (
    <fieldset class="inset padded stack tight" aria-label={`Period ${place}`}>
      <div class="pair">
        {time("from", "From")}
        {time("to", "To")}
      </div>
      <Select
        label="On"
        value={days}
        options={Object.entries({ ...DAY_SETS, ...asWritten })}
        onChange={(set) =>
          onChange({ ...period, days: set ? WEEKDAYS.filter((day) => set.includes(day)) : undefined })
        }
      />
      {months && <small>Only in {months.join(", ")}.</small>}
      <Amount
        label="Price"
        currency={currency}
        value={period.price}
        onChange={(price) => onChange({ ...period, price })}
      />
      <Button look="plain" label={`Remove period ${place}`} onPress={() => onChange()}>
        Remove
      </Button>
    </fieldset>
  );
}

interface PriceProps {
  typed: TypedPrice;
  present: PriceChoice | undefined;
  currency: string;
  optional?: boolean;
  onChange(typed: TypedPrice): void;
}

export function PriceFields({ typed, present, currency, optional, onChange }: PriceProps): VNode {
  const { source, periods } = typed;
  const keys = keysOf(typed, present);
  const set = (change: Partial<TypedPrice>): void => onChange({ ...typed, ...change });
  const bound = (
    key: Exclude<keyof TypedPrice, "source" | "periods">,
  ): Pick<AmountProps, "value" | "onChange"> => ({
    value: typed[key],
    onChange: (value) => set({ [key]: value }),
  });
  const night = { from: "00:00", to: "06:00", price: "" };
  return (
    <>
      <Select
        label="Kind of price"
        value={source}
        options={Object.entries(SOURCES).map(([key, { name }]) => [key as PriceChoice["source"], name])}
        onChange={(chosen) => set({ source: chosen, periods: periods.length > 0 ? periods : [night] })}
      />
      <small>{SOURCES[source].about}</small>
      {keys.includes("price") && (
        <Amount
          {...{ currency, optional, ...bound("price") }}
          label={keys.includes("periods") ? "Usual price of a kWh" : "Price of a kWh"}
        />
      )}
      {keys.includes("periods") && (
        <>
          {periods.map((period, index) => (
            <PeriodFields
              key={index}
              {...{ period, currency }}
              place={index + 1}
              onChange={(changed) =>
                set({ periods: changed ? periods.with(index, changed) : periods.toSpliced(index, 1) })
              }
            />
          ))}
          <Button
            icon="plus"
            disabled={periods.length >= MOST_PERIODS}
            onPress={() => set({ periods: [...periods, night] })}
          >
            Add a period
          </Button>
        </>
      )}
      {keys.includes("area") && (
        <Field
          required
          label="Area"
          placeholder={source === "nordpool" ? "SE3" : "DE-LU"}
          {...bound("area")}
        />
      )}
      {keys.includes("product") && (
        <Field required label="Product" placeholder="AGILE-24-10-01" {...bound("product")} />
      )}
      {keys.includes("region") && (
        <Field required label="Region, A to P" maxLength={1} {...bound("region")} />
      )}
      {keys.includes("fee") && (
        <Amount optional label="Fee on each kWh" currency={currency} {...bound("fee")} />
      )}
      {keys.includes("tax_percent") && (
        <Field label="Tax on top (%)" type="number" min={0} max={100} step="any" {...bound("tax_percent")} />
      )}
    </>
  );
}
