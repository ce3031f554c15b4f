import { expect, test } from "vitest";
import { redactor } from "../../../src/agent/guards/redact.js";

const redact = redactor({ allow: [] });

test.each(["pat@example.org", "Pat.O'Neil+boiler@mail.example.co.uk", "jürgen@müller.example"])(
  "the email %s is removed",
  (email) => {
    expect(redact(`Write to ${email}.`)).toBe("Write to [email removed].");
  },
);

test.each([
  "+49 171 2345678",
  "+491712345678",
  "+49 (0)30 123456",
  "(+44) 7700 900123",
  "+1 555 123 4567",
  "+45 123456",
  "+49\u00a0171\u20112345678",
  "+123456789012345",
  "0049 30 123456",
  "0171 2345678",
  "01712345678",
  "0301234567",
  "030/123456",
  "030 12 34 56 78",
  "(030) 1234-567",
  "01.23.45.67.89",
  "06-12-34-56-78",
  "(415) 555-2671",
  "415-555-2671",
  "415.555.2671",
  "1-800-555-0199",
])("the phone number %s is removed", (phone) => {
  expect(redact(`Call ${phone}, or ${phone}.`)).toBe("Call [phone removed], or [phone removed].");
});

test.each([
  "4111 1111 1111 1111",
  "4111-1111-1111-1111",
  "4111111111111111",
  "5555\u202f5555\u202f5555\u202f4444",
  "3782 822463 10005",
  "2223003122003222",
  "4222222222222",
  "6205 5000 0000 0000 004",
])("the card number %s is removed", (card) => {
  expect(redact(`Pay with ${card}.`)).toBe("Pay with [card removed].");
});

test.each([
  ["4111 1111 1111 1111 12/27", "[card removed] 12/27"],
  ["room 12 4111 1111 1111 1111", "room 12 [card removed]"],
  ["18.5 4111 1111 1111 1111", "18.5 [card removed]"],
  ["4111111111111111 5555555555554444", "[card removed] [card removed]"],
  ["4111111111111111 kWh", "[card removed] kWh"],
  ["2027-01-14 0171 2345678", "2027-01-14 [phone removed]"],
  ["0171 2345678 08:30", "[phone removed] 08:30"],
  ["flat 12 0171 2345678", "flat 12 [phone removed]"],
  ["01712345678 01712345679", "[phone removed] [phone removed]"],
  ["tel:+491712345678", "tel:[phone removed]"],
  ["(0171 2345678)", "([phone removed])"],
])("other figures beside a number neither hide it nor go with it: %s", (text, redacted) => {
  expect(redact(text)).toBe(redacted);
});

test.each([
  "2027-01-14",
  "2027-01-14T06:30:00+01:00",
  "01.02.2027 08:00",
  "01/02/2027 - 03/02/2027",
  "01.02.27-03.02.27",
  "06:30 07:30 08:30 09:30",
  "06.30 - 22.00, 07.30 23.00",
  "€1,234.56 and 0.3142 € and 1 234 567,89 EUR",
  "0.12345678901",
  "0.4111111111111111",
  "18.5 19.0 20.5 21.0 21.5",
  "the meter reads 00123456, was 012345678",
  "0012345678 kWh",
  "0123456.789",
  "+1234567.89",
  "+1500 W, +1234567",
  "100 200 1500",
  "123456789012",
  "192.168.178.20",
  "1799999999996 ms",
  "4111 1111 1111 1112",
  "411111111117",
  "41111111111111111115",
  "41 11 11 11 11 11 11 11",
  "+1234567890123456",
  "serial A01712345678",
  "3 @ 0.30 each",
])("%s stays", (text) => {
  expect(redact(text)).toBe(text);
});

test("the allowed list stays, however it is spelled, and nothing else does", () => {
  const own = redactor({ allow: ["Home@Example.org", "+49 30 1234567", "0171 2345678"] });
  const kept = "HOME@example.org, 030 1234567, +49 (0)30 123-4567, 0049301234567, +49 171 2345678";
  expect(own(kept)).toBe(kept);
  expect(own("myhome@example.org, home@example.org.evil.test")).toBe("[email removed], [email removed]");
  expect(own("030 1234568, +1 555 30 1234567")).toBe("[phone removed], [phone removed]");
});

test("a short entry on the allowed list lets no longer number stay, nor do an email's digits", () => {
  const own = redactor({ allow: ["5678", "pat1712345678@example.org"] });
  expect(own("0171 2345678")).toBe("[phone removed]");
});

test("a country's numbers with no prefix are found once the country is named", () => {
  expect(redact("612 345 678")).toBe("612 345 678");
  expect(redactor({ allow: [], country: "ES" })("612 345 678, 123 456 789")).toBe(
    "[phone removed], 123 456 789",
  );
  expect(redactor({ allow: [], country: "DK" })("32 12 34 56")).toBe("[phone removed]");
});

test("a long run of digits, letters or gaps is survived", () => {
  for (const text of ["1 ", "a.", "a@", "9", "0-"].map((unit) => unit.repeat(6000)))
    expect(redact(text)).toBe(text);
});
