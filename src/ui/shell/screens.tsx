import type { VNode } from "preact";
import { LinkRow } from "../components/blocks.js";
import type { IconName } from "../components/icon.js";
import { ActivityScreen } from "../screens/activity/activity-screen.js";
import { AgentsScreen } from "../screens/agents-screen.js";
import { ApprovalsScreen } from "../screens/approvals/approvals-screen.js";
import { ChatScreen } from "../screens/chat/chat-screen.js";
import { EnergyScreen } from "../screens/energy/energy-screen.js";
import { HomeScreen } from "../screens/home/home-screen.js";
import { RehearsalScreen } from "../screens/rehearsal-screen.js";
import { AwayScreen } from "../screens/rooms/away-screen.js";
import { WeekScreen } from "../screens/rooms/week-screen.js";
import { RulesScreen } from "../screens/rules-screen.js";
import { SettingsScreen } from "../screens/settings/settings-screen.js";

export interface Screen {
  hash: string;
  title: string;
  icon: IconName;
  View(): VNode;
  /** A screen with this line is under More on a phone. */
  about?: string;
}

const HOME: Screen = { hash: "#/", title: "Home", icon: "home", View: HomeScreen };
export const APPROVALS: Screen = {
  hash: "#/approvals",
  title: "Approvals",
  icon: "shield",
  View: ApprovalsScreen,
};
export const MORE: Screen = { hash: "#/more", title: "More", icon: "more", View: MoreScreen };

export const SCREENS: readonly Screen[] = [
  HOME,
  APPROVALS,
  { hash: "#/activity", title: "Activity", icon: "list", View: ActivityScreen },
  { hash: "#/energy", title: "Energy", icon: "bolt", View: EnergyScreen },
  { hash: "#/chat", title: "Chat", icon: "chat", View: ChatScreen },
  {
    hash: "#/rules",
    title: "Rules",
    icon: "calendar",
    View: RulesScreen,
    about: "What runs by itself, and when",
  },
  {
    hash: "#/rehearsal",
    title: "Rehearsal",
    icon: "eye",
    View: RehearsalScreen,
    about: "New changes, before they go live",
  },
  { hash: "#/agents", title: "Agents", icon: "spark", View: AgentsScreen, about: "How far each is trusted" },
  {
    hash: "#/settings",
    title: "Settings",
    icon: "sliders",
    View: SettingsScreen,
    about: "Phones, notifications and passkeys",
  },
  MORE,
];

/** Screens that are reached from Home, and have no tab of their own. A week's is followed by its room's id. */
const BELOW_HOME: readonly Screen[] = [
  { hash: "#/away", title: "Away", icon: "suitcase", View: AwayScreen },
  { hash: "#/week/", title: "Week", icon: "calendar", View: WeekScreen },
];

export function screenAt(hash: string): Screen {
  return (
    SCREENS.find((screen) => screen.hash === hash) ??
    BELOW_HOME.find((screen) => hash.startsWith(screen.hash)) ??
    HOME
  );
}

function MoreScreen(): VNode {
  return (
    <div class="page">
      <div class="card list">
        {SCREENS.map(
          ({ hash, icon, title, about }) =>
            about && <LinkRow key={hash} href={hash} icon={icon} title={title} detail={about} />,
        )}
      </div>
    </div>
  );
}
