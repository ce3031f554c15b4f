import { type Command, Option } from "commander";
import type { Role } from "../model/source.js";
import type { PairedRole } from "./access/commands.js";
import { homeOf } from "./options.js";

const bodies = (): Promise<typeof import("./access/commands.js")> => import("./access/commands.js");

const ROLES = `
Roles:
  owner    everything
  member   act, undo, approve, engage the kill switch, talk to the agent
  viewer   read
  agent    read and ask, under the policy for agents
  gateway  decide and report`;

export function addAccessCommands(program: Command): void {
  program
    .command("pair <name>")
    .description("let a phone in, by a QR code that works once, for 10 minutes")
    .addOption(
      new Option("--role <role>", "by default owner for the first person, then member").choices([
        "owner",
        "member",
        "viewer",
      ]),
    )
    .action(async (name: string, { role }: { role?: PairedRole }, command: Command) =>
      (await bodies()).pair(homeOf(command), name, role),
    );

  const token = program.command("token").description("create, list and revoke tokens");
  token
    .command("create <name>")
    .description("print a new token, which is shown only this once")
    .addOption(
      new Option("--role <role>", "what it may do")
        .choices(["owner", "member", "viewer", "agent", "gateway"])
        .makeOptionMandatory(),
    )
    .addHelpText("after", ROLES)
    .action(async (name: string, { role }: { role: Role }, command: Command) =>
      (await bodies()).createToken(homeOf(command), { name, role }),
    );
  token
    .command("list")
    .description("show each token's name, role and second factors")
    .action(async (_options: object, command: Command) => (await bodies()).listTokens(homeOf(command)));
  token
    .command("revoke <name>")
    .description("end a token at once, on open sockets too")
    .action(async (name: string, _options: object, command: Command) =>
      (await bodies()).revokeToken(homeOf(command), name),
    );
  token
    .command("totp <name>")
    .description("enrol a person for one-time codes, and print the otpauth:// URI")
    .action(async (name: string, _options: object, command: Command) =>
      (await bodies()).enrolCodes(homeOf(command), name),
    );
}
