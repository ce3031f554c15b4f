import { dig, Refused } from "../../feed/answer.js";
import { isoTime } from "../../model/clock.js";
import { inZone } from "../../model/local-time.js";
import { piecesOf, type Span, type Stretch } from "../quarters.js";
import { readOctopus } from "./price-formats.js";

export type Get = (path: string, query: Record<string, string>) => Promise<unknown>;

/** Three days of half-hours then come in one answer, so that no later page can fail. */
const PAGE_SIZE = 500;
const MOST_PAGES = 5;
/** Intelligent Octopus Go's cheap hours, in minutes of the British day. No answer says when they are. */
const NIGHT = { from: 23 * 60 + 30, to: 5 * 60 + 30 };

export async function loadOctopus(
  { product, region }: { product: string; region: string },
  stretch: Stretch,
  get: Get,
): Promise<Span[]> {
  const rates = (kind: string): Promise<Span[]> =>
    allPages(
      `/v1/products/${product}/electricity-tariffs/E-1R-${product}-${region}/${kind}-unit-rates/`,
      stretch,
      get,
    );
  // A product with day and night rates has no standard ones. It says so with an empty list, or with a 400.
  const standard = await rates("standard").catch((error) => {
    if (error instanceof Refused && error.status === 400) return [];
    throw error;
  });
  if (standard.length > 0) return standard;

  const [day, night] = [await rates("day"), await rates("night")];
  return piecesOf(stretch).flatMap((piece) => {
    const { hour, minute } = inZone(piece.fromMs, "Europe/London");
    const isNight = hour * 60 + minute >= NIGHT.from || hour * 60 + minute < NIGHT.to;
    const rate = (isNight ? night : day).find(
      ({ fromMs, untilMs }) => fromMs <= piece.fromMs && piece.fromMs < untilMs,
    );
    return rate ? [{ ...piece, value: rate.value }] : [];
  });
}

/** Pages are counted here, so that an answer cannot send us to another address. */
async function allPages(path: string, { fromMs, untilMs }: Stretch, get: Get): Promise<Span[]> {
  const spans: Span[] = [];
  for (let page = 1; page <= MOST_PAGES; page++) {
    const answer = await get(path, {
      period_from: isoTime(fromMs),
      period_to: isoTime(untilMs),
      page: String(page),
      page_size: String(PAGE_SIZE),
    });
    spans.push(...readOctopus(answer));
    if (!dig(answer, "next")) break;
  }
  return spans;
}
