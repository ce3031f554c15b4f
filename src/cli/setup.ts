import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { parseDuration } from "../model/time-units.js";
import { withModelFlags } from "./model-flags.js";
import { homeOf } from "./options.js";
import { parsePort } from "./port.js";
import type { InitFlags } from "./setup/answers.js";
import type { DiscoverFlags } from "./setup/discover.js";
import type { FileKind } from "./setup/schemas.js";

function parseWait(text: string): number {
  const waitMs = parseDuration(text);
  if (waitMs) return waitMs;
  throw new InvalidArgumentError("Write a duration, such as 30s.");
}

export function addSetupCommands(program: Command): void {
  withModelFlags(program.command("init"))
    .description("write a new home with careful policies; on a terminal, it asks what the flags leave open")
    .option("--timezone <name>", "such as Europe/Berlin (default: this machine's)")
    .option("--location <latitude,longitude>", "turns on the weather, so that rooms are warm on time")
    .option("--fahrenheit", "show temperatures in °F in the app")
    .option("--lan", "let phones, and devices for an embedded broker, in from the network")
    .option("--port <number>", "for the app and the API (default: 8470)", parsePort)
    .option("--mqtt <url>", 'your broker, or "embedded" for one inside the daemon')
    .option("--mqtt-username <name>", "its password is read from MQTT_PASSWORD")
    .option("--home-assistant <url>", "its token is read from HOME_ASSISTANT_TOKEN")
    .option("--ntfy [url]", "send notices to this ntfy topic, or with no URL to a new one at ntfy.sh")
    .option("--webhook <url>", "send notices to this webhook")
    .option("--owner <name>", "who the sign-in link is for (default: owner)")
    .option("-y, --yes", "ask nothing")
    .action(async (flags: InitFlags, command: Command) => {
      const { init } = await import("./setup/init.js");
      await init(homeOf(command), flags);
    });

  program
    .command("discover")
    .description(
      "list what Zigbee2MQTT, Tasmota and Home Assistant know, and add the devices and rooms you choose",
    )
    .option("--add <id...>", "add these, by the ids in the list")
    .option("--all", "add all that are new")
    .option("--rooms", "add the rooms that the devices suggest, and the policy that rooms need")
    .option("--heat-source <id>", "the plug that switches the boiler or heat pump")
    .addOption(
      new Option("--rests <state>", "where the heat source stays while nothing may switch it").choices([
        "on",
        "off",
      ]),
    )
    .option("--mdns", "also search the network for Shelly devices")
    .option("--base-topic <topic>", "Zigbee2MQTT's, if it is not zigbee2mqtt")
    .action(async (flags: DiscoverFlags, command: Command) => {
      const { discover } = await import("./setup/discover.js");
      if (!(await discover(homeOf(command), flags))) process.exitCode = 1;
    });

  program
    .command("doctor")
    .description("check the files, the broker, each device, the model, the clock and the disk")
    .option("--wait <duration>", "how long each has to answer (default: 10s)", parseWait)
    .option("--try <battery>", "instead, take a battery through each mode and see whether its flow agrees")
    .option("-y, --yes", "with --try: do not ask first")
    .action(async (flags: { wait?: number; try?: string; yes?: boolean }, command: Command) => {
      const home = homeOf(command);
      const isWell =
        flags.try === undefined
          ? await (await import("./setup/doctor.js")).doctor(home, flags.wait)
          : await (await import("./setup/try-battery.js")).tryBattery(home, flags.try, flags.yes ?? false);
      if (!isWell) process.exitCode = 1;
    });

  program
    .command("schema")
    .description("print one JSON Schema for editors, or with no argument write all to the home's schemas/")
    .addArgument(new Argument("[kind]").choices(["config", "policy", "rules"]))
    .action(async (kind: FileKind | undefined, _flags: object, command: Command) => {
      const { schemaText, writeSchemas } = await import("./setup/schemas.js");
      console.log(kind ? schemaText(kind) : `Wrote ${writeSchemas(homeOf(command)).join(", ")}.`);
    });
}
