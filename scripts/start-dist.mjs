// The first step of the build: empties dist, so that no deleted file lives on there, and copies in the data files.
import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

rmSync("dist", { recursive: true, force: true });
for (const name of readdirSync("connectors", { recursive: true })) {
  if (name.endsWith(".yaml")) cpSync(join("connectors", name), join("dist/connectors", name));
}
