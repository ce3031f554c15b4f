import { render } from "preact";
import { onNews, startLink } from "./link/link.js";
import { startChat } from "./screens/chat/chat-state.js";
import { App } from "./shell/app.js";
import { startTapGuard } from "./shell/tap-guard.js";
import { showToast } from "./state/overlays.js";
import { keepPlace } from "./state/place.js";
import { startRouting } from "./state/route.js";
import "./styles/index.css";

/** Notices for which the screens have no lasting sign of their own. */
const SHOWN_NOTICES = new Set(["protective_blocked", "command_lost", "storage"]);

await startRouting();
startTapGuard();
keepPlace();
startChat();
startLink();
onNews("notice", ({ event, message }) => SHOWN_NOTICES.has(event) && showToast("warn", message));
render(<App />, document.body);

// Browsers offer no service worker on plain HTTP. The app then does without push and installing.
if ("serviceWorker" in navigator) void navigator.serviceWorker.register("service-worker.js");
