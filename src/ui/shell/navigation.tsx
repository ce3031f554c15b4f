import type { VNode } from "preact";
import { Icon } from "../components/icon.js";
import { useHouse } from "../state/house.js";
import { APPROVALS, MORE, SCREENS, type Screen } from "./screens.js";

/** A tab bar on a phone, and a side bar on a desktop. */
export function Navigation({ current }: { current: Screen }): VNode {
  const waiting = useHouse().approvals.length;
  return (
    <nav class="navigation" aria-label="Screens">
      <p class="brand desktop-only">
        <img src="icon.svg" alt="" width={32} height={32} />
        Hearthgate
      </p>
      {SCREENS.map((screen) => (
        <a
          key={screen.hash}
          href={screen.hash}
          class={screen === MORE ? "phone-only" : screen.about && "desktop-only"}
          aria-current={screen === current ? "page" : screen === MORE && current.about !== undefined}
        >
          <Icon name={screen.icon} />
          {screen.title}
          {screen === APPROVALS && waiting > 0 && (
            <span class="count">
              {waiting}
              <span class="unseen"> waiting</span>
            </span>
          )}
        </a>
      ))}
    </nav>
  );
}
