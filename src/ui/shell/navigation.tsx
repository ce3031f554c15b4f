import type { VNode } from "preact";
import { Icon } from "../components/icon.js";
import { useHouse } from "../state/house.js";
import { APPROVALS, listedScreens, MORE, type Screen } from "./screens.js";

/** A tab bar on a phone, and a side bar on a desktop. */
export function Navigation({ current }: { current: Screen }): VNode {
  const waiting = useHouse().approvals.length;
  const listed = current.under ?? current;
  return (
    <nav class="navigation" aria-label="Screens">
      <p class="brand desktop-only">
        <img src="icon.svg" alt="" width={32} height={32} />
        Hearthgate
      </p>
      {listedScreens().map((screen) => (
        <a
          key={screen.hash}
          href={screen.hash}
          class={screen === MORE ? "phone-only" : screen.about && "desktop-only"}
          aria-current={screen === listed ? "page" : screen === MORE && listed.about !== undefined}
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
