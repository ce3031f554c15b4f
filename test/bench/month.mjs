// On a simulated clock: what a typical day writes to the disk, and whether a large home's memory grows over a month.
// Run `npm run build`, then `node --expose-gc test/bench/month.mjs`. It needs Linux, for /proc.
import { loadHome } from "../../dist/src/wiring/home-files.js";
import { openHome, reading, writeHome } from "./rule-house.mjs";
import { bytesWritten, machine } from "./support.mjs";

const MINUTES_A_DAY = 1440;

/** Every device reports a new reading at each interval. */
async function live({ rooms, days, intervalMinutes, durable }, onDay) {
  const directory = writeHome(rooms);
  const files = loadHome(directory);
  const home = await openHome(directory, files, files.rules, Date.parse("2031-01-14T00:00:00Z"), { durable });
  await home.start();
  await home.connect();
  for (let minute = 0; minute < days * MINUTES_A_DAY; minute += intervalMinutes) {
    for (const { id } of files.devices) home.report(id, reading(id, minute));
    await home.clock.advance(intervalMinutes * 60_000);
    const day = (minute + intervalMinutes) / MINUTES_A_DAY;
    if (Number.isInteger(day)) onDay(day, home);
  }
  await home.stop();
}

let before;
await live({ rooms: 4, days: 2, intervalMinutes: 1, durable: true }, (day, home) => {
  const now = { bytes: bytesWritten(process.pid), actions: home.commandCount() };
  if (day === 2) {
    const megabytes = ((now.bytes - before.bytes) / 1e6).toFixed(0);
    console.log(
      `A day of 20 devices, a reading each a minute, ${now.actions - before.actions} actions: ${megabytes} MB`,
    );
  }
  before = now;
});

await live({ rooms: 100, days: 30, intervalMinutes: 10 }, (day) => {
  if (day !== 1 && day % 5 !== 0) return;
  globalThis.gc();
  const { heapUsed, rss } = process.memoryUsage();
  console.log(
    `500 devices, day ${day}: heap ${(heapUsed / 2 ** 20).toFixed(1)} MiB, RSS ${(rss / 2 ** 20).toFixed(0)} MiB`,
  );
});
console.log(machine());
