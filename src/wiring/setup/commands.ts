import { implement } from "../../model/api.js";
import type { DeviceSearch, SetupStatus } from "../../model/setup.js";
import type { Role } from "../../model/source.js";
import type { FilesInForce } from "../files-in-force.js";
import { controllerWarnings, policyLines, roomPolicyNeeds } from "../room-policy.js";
import type { Core, Service } from "../service.js";
import type { ConfigEditor } from "./editor.js";
import { addDevices, addRoom, changeRoom, setHeatSource, setTariff } from "./edits.js";
import type { DeviceFinder } from "./finder.js";
import { heatSourcePart, proposalsOf, roomPart, tariffPart } from "./parts.js";

const CHANGES_SHOWN = 20;
const roles: readonly Role[] = ["owner"];

export interface SetupParts {
  editor: ConfigEditor;
  finder: DeviceFinder;
  inForce: FilesInForce;
}

function statusOf({ audit, scrub }: Core, { editor, finder, inForce }: SetupParts): SetupStatus {
  const home = inForce.files;
  const settings = home.config.content;
  const { files, problems } = editor.status();
  return {
    files,
    problems: problems.map(scrub),
    rooms: Object.entries(settings.rooms).map(([id, room]) => roomPart(id, room)),
    proposals: proposalsOf(settings),
    heat_source: heatSourcePart(settings),
    tariff: tariffPart(settings),
    policy: { missing: policyLines(roomPolicyNeeds(home)), warnings: controllerWarnings(home) },
    searching: finder.isSearching,
    search: finder.results(settings),
    changes: audit
      .query({ kind: "config", limit: CHANGES_SHOWN })
      .map(({ at, source, data }) => ({ ...data, at, by: source })),
  };
}

/** The calls with which an owner changes the config. */
export function wireSetup(core: Core, parts: SetupParts): Service {
  const { editor, finder, inForce } = parts;
  const edit = (...given: Parameters<ConfigEditor["edit"]>): Record<string, never> => {
    editor.edit(...given);
    return {};
  };
  return {
    commands: [
      implement("setup.get", {
        summary: "Get what an owner can change of the config, and how the files on disk stand",
        route: { method: "GET", path: "/v1/setup" },
        roles,
        run: () => statusOf(core, parts),
      }),
      implement("setup.search", {
        summary: "Look for devices, and command none",
        route: { method: "POST", path: "/v1/setup/search" },
        roles,
        async run({ mdns }) {
          await finder.search(mdns);
          return finder.results(inForce.files.config.content) as DeviceSearch;
        },
      }),
      implement("setup.add_devices", {
        summary: "Add devices from the last search to the config",
        route: { method: "POST", path: "/v1/setup/devices" },
        roles,
        run: ({ devices }, caller) =>
          edit(caller, (config) => addDevices(config, finder.pick(devices, config.content))),
      }),
      implement("setup.add_room", {
        summary: "Make a room, with a first week that suits its name",
        route: { method: "POST", path: "/v1/setup/rooms" },
        roles,
        run: (room, caller) => ({ id: editor.edit(caller, (config) => addRoom(config, room)).id }),
      }),
      implement("setup.change_room", {
        summary: "Change a room's name and devices",
        route: { method: "PUT", path: "/v1/setup/rooms/:id" },
        roles,
        run: ({ id, revision, ...room }, caller) =>
          edit(caller, (config) => changeRoom(config, id, room, revision)),
      }),
      implement("setup.remove_room", {
        summary: "Remove a room, and keep its devices",
        route: { method: "DELETE", path: "/v1/setup/rooms/:id" },
        roles,
        run: ({ id, revision }, caller) =>
          edit(caller, (config) => changeRoom(config, id, undefined, revision)),
      }),
      implement("setup.set_heat_source", {
        summary: "Choose the plug that switches the boiler, or none",
        route: { method: "PUT", path: "/v1/setup/heat-source" },
        roles,
        run: ({ choice, revision }, caller) =>
          edit(caller, (config) => setHeatSource(config, choice, revision)),
      }),
      implement("setup.set_tariff", {
        summary: "Choose what electricity costs and earns",
        route: { method: "PUT", path: "/v1/setup/tariff" },
        roles,
        run: ({ revision, ...tariff }, caller) =>
          edit(caller, (config) => setTariff(config, tariff, revision)),
      }),
      implement("setup.load", {
        summary: "Put files that were edited by hand in force, as SIGHUP does",
        route: { method: "POST", path: "/v1/setup/load" },
        roles,
        run(_, caller) {
          editor.load(caller);
          return {};
        },
      }),
    ],
  };
}
