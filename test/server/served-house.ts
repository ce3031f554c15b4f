import { once } from "node:events";
import { z } from "zod";
import { defineCommand } from "../../src/model/command.js";
import type { Role } from "../../src/model/source.js";
import { wireNotices } from "../../src/wiring/notices.js";
import { type ServerService, wireServer } from "../../src/wiring/server.js";
import type { Service } from "../../src/wiring/service.js";
import { type HouseOptions, plug, testHouse } from "../support/house.js";
import { httpClient, openSocket } from "./clients.js";

export { plugPolicy, setpoint, thermostatPolicy } from "../support/house.js";

export const lamp = (on: boolean, rest = {}) => plug("lamp", on, rest);
export const codeOf = ({ url }: { url: string }) => url.split("#pair=")[1];

/** A call that lasts until its caller hangs up. */
export const hanging = defineCommand({
  name: "test.hang",
  summary: "",
  roles: ["owner"],
  input: z.object({}),
  output: z.unknown(),
  run: (_input, _caller, gone) => once(gone, "abort"),
});

/** The test house behind the real server and notices, on a loopback port. */
export async function servedHouse({
  services = [],
  config = {},
  wire,
  ...options
}: HouseOptions & { services?: Service[] } = {}) {
  let server!: ServerService;
  const house = await testHouse({
    ...options,
    config: { ...config, http: { ...(config.http as object), port: 0 } },
    async wire(core, files) {
      const wired = (await wire?.(core, files)) ?? [];
      const notices = wireNotices(core);
      server = wireServer(core, [notices, ...wired, ...services]);
      return [notices, ...wired, server];
    },
  });
  const url = () => `http://127.0.0.1:${server.port()}`;
  const client = (token?: string) => httpClient(url, token);
  const as = (role: Role, name: string = role) => client(server.access.tokens.create({ name, role }));
  return {
    inner: house,
    url,
    client,
    as,
    owner: as("owner"),
    stranger: client(),
    socket: (holder?: { token: string }) => openSocket(url(), holder?.token),
    received: (device: string) => house.device(device).received,
    restart: () => house.restart(),
    get core() {
      return house.core;
    },
    get clock() {
      return house.clock;
    },
    table: server.table,
    get access() {
      return server.access;
    },
  };
}
