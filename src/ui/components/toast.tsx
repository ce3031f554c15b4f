import type { VNode } from "preact";
import { toast } from "../state/overlays.js";
import { useStore } from "../state/store.js";
import { Button } from "./button.js";
import { Icon } from "./icon.js";

/** News has a place of its own in a title bar, so that it covers no control. */
export function ToastRegion(): VNode {
  const shown = useStore(toast);
  return (
    <div class="toast-region" role="status">
      {shown && (
        <div class="toast" data-tone={shown.tone}>
          <Icon name={shown.tone === "good" ? "check" : "info"} />
          <p>{shown.text}</p>
          <Button look="plain" icon="cross" label="Dismiss" onPress={() => toast.set(undefined)} />
        </div>
      )}
    </div>
  );
}
