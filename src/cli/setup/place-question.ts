import { text } from "@clack/prompts";
import { PLACE_FORM, parsePlace } from "./place.js";
import { answerTo } from "./terminal.js";

/** Undefined if the owner would rather not say. */
export async function askPlace(): Promise<string | undefined> {
  const typed = await answerTo(
    text({
      message:
        "Where is the home? Open-Meteo's forecast for it lets each room be warm on time. Enter skips this.",
      placeholder: "latitude, longitude",
      validate: (given = "") => (!given.trim() || parsePlace(given) ? undefined : `It ${PLACE_FORM}.`),
    }),
  );
  return typed?.trim() || undefined;
}
