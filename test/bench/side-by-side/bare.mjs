// The floor for anything durable: commit a row, send the command, commit a second row.
import { hash } from "node:crypto";
import Sqlite from "better-sqlite3";
import { connect } from "mqtt";

const [url, file] = process.argv.slice(2);
const database = new Sqlite(file);
database.pragma("journal_mode = WAL");
database.pragma("synchronous = FULL");
database.exec("CREATE TABLE IF NOT EXISTS log (sequence INTEGER PRIMARY KEY, hash TEXT, content TEXT)");
const insert = database.prepare("INSERT INTO log (hash, content) VALUES (?, ?)");
let head = "";
const commit = database.transaction((kind, topic) => {
  const content = JSON.stringify({ at: Date.now(), kind, topic }).padEnd(290);
  head = hash("sha256", head + content);
  insert.run(head, content);
}).immediate;

const client = connect(url);
client.on("connect", () => {
  client.stream.setNoDelay(true);
  client.subscribe("sensor/+");
});
client.on("message", (topic, payload) => {
  const { level } = JSON.parse(payload);
  if (Math.abs(level) <= 1000) return;
  commit("intent", topic);
  client.publish(topic.replace("sensor", "command"), JSON.stringify({ on: level > 0 }));
  // The client writes on the next tick, and the command must not wait for the second commit.
  process.nextTick(commit, "result", topic);
});
