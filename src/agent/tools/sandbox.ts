import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { isWithin, privateFolders, realPath } from "../guards/confine.js";
import type { MountedServer } from "../settings.js";

/** Enough to run a program, resolve a name and check a certificate. The rest of /etc holds secrets. */
const SYSTEM_PATHS = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib64"],
  ...["alternatives", "ld.so.cache", "localtime", "hosts", "resolv.conf", "nsswitch.conf", "ssl/certs"].map(
    (name) => `/etc/${name}`,
  ),
];

export function findProgram(name: string, directory: string): string | undefined {
  const folders = name.includes("/") ? [directory] : (process.env.PATH ?? "").split(delimiter);
  return folders.map((folder) => resolve(folder, name)).find((path) => existsSync(path));
}

/** bubblewrap's arguments for a server that sees the system, its own paths, and nothing else of the home. */
export function sandboxArguments(server: MountedServer, program: string, directory: string): string[] {
  const home = realPath(directory);
  const own = (path: string): string => realPath(resolve(directory, path));
  const mounts = [
    ...[process.execPath, program].map((path) => ({ flag: "--ro-bind", path: realPath(path) })),
    ...server.read_paths.map((path) => ({ flag: "--ro-bind", path: own(path) })),
    ...server.write_paths.map((path) => ({ flag: "--bind", path: own(path) })),
  ];
  const bind = (inHome: boolean): string[] =>
    mounts
      .filter(({ path }) => isWithin(home, path) === inHome)
      .flatMap(({ flag, path }) => [flag, path, path]);
  // Later mounts cover earlier ones, so the home stays hidden even where it lies under /usr.
  return [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...(server.network ? ["--share-net"] : []),
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--setenv", "HOME", "/tmp"],
    ...SYSTEM_PATHS.flatMap((path) => ["--ro-bind-try", path, path]),
    ...bind(false),
    ...["--tmpfs", home],
    ...bind(true),
    ...privateFolders(home)
      .filter(existsSync)
      .flatMap((folder) => ["--tmpfs", folder]),
    ...["--chdir", home, "--", realPath(program)],
  ];
}
