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
import { RulesScreen } from "../screens/rules/rules-screen.js";
import { SettingsScreen } from "../screens/settings/settings-screen.js";
import { BOILER, FIND_DEVICES, NEW_ROOM, SETUP, TARIFF } from "../screens/setup/addresses.js";
import { BoilerForm } from "../screens/setup/boiler-form.js";
import { DevicesForm } from "../screens/setup/devices-form.js";
import { setupScreen } from "../screens/setup/frame.js";
import { Overview } from "../screens/setup/overview.js";
import { RoomForm } from "../screens/setup/room-form.js";
import { TariffForm } from "../screens/setup/tariff-form.js";
import { isOwner } from "../state/house.js";

export interface Screen {
  hash: string;
  title: string;
  icon: IconName;
  View(): VNode;
  /** A screen with this line is under More on a phone. */
  about?: string;
  /** For one with no tab of its own: the screen that it is reached from. */
  under?: Screen;
}

const HOME: Screen = { hash: "#/", title: "Home", icon: "home", View: HomeScreen };
export const APPROVALS: Screen = {
  hash: "#/approvals",
  title: "Approvals",
  icon: "shield",
  View: ApprovalsScreen,
};
export const MORE: Screen = { hash: "#/more", title: "More", icon: "more", View: MoreScreen };

const SET_UP: Screen = {
  hash: SETUP,
  title: "Set up",
  icon: "wrench",
  View: setupScreen(Overview),
  about: "Devices, rooms and the tariff",
};

const SCREENS: readonly Screen[] = [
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
  SET_UP,
  {
    hash: "#/settings",
    title: "Settings",
    icon: "sliders",
    View: SettingsScreen,
    about: "Phones, notifications and passkeys",
  },
  MORE,
];

/** A week's and a room's are followed by the room's id. */
const BELOW: readonly Screen[] = [
  { hash: "#/away", title: "Away", icon: "suitcase", View: AwayScreen, under: HOME },
  { hash: "#/week/", title: "Week", icon: "calendar", View: WeekScreen, under: HOME },
  {
    hash: FIND_DEVICES,
    title: "Find devices",
    icon: "search",
    View: setupScreen(DevicesForm),
    under: SET_UP,
  },
  { hash: NEW_ROOM, title: "Room", icon: "home", View: setupScreen(RoomForm), under: SET_UP },
  { hash: BOILER, title: "Boiler", icon: "flame", View: setupScreen(BoilerForm), under: SET_UP },
  { hash: TARIFF, title: "Tariff", icon: "bolt", View: setupScreen(TariffForm), under: SET_UP },
];

/** Those that this person is offered. */
export function listedScreens(): Screen[] {
  return SCREENS.filter((screen) => screen !== SET_UP || isOwner());
}

export function screenAt(hash: string): Screen {
  return (
    SCREENS.find((screen) => screen.hash === hash) ??
    BELOW.find((screen) => hash.startsWith(screen.hash)) ??
    HOME
  );
}

function MoreScreen(): VNode {
  return (
    <div class="page">
      <div class="card list">
        {listedScreens().map(
          ({ hash, icon, title, about }) =>
            about && <LinkRow key={hash} href={hash} icon={icon} title={title} detail={about} />,
        )}
      </div>
    </div>
  );
}
