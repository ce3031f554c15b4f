import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { ToastRegion } from "../components/toast.js";
import { link } from "../link/link.js";
import { PairAgainScreen, PairScreen } from "../screens/pair-screen.js";
import { houseStore } from "../state/house.js";
import { sheet } from "../state/overlays.js";
import { route } from "../state/route.js";
import { offeredCode, token } from "../state/session.js";
import { useStore } from "../state/store.js";
import { ClockBanner, OutOfDateBanner } from "./banners.js";
import { Doorstep } from "./doorstep.js";
import { StopButton, StoppedBanner } from "./kill-switch.js";
import { Navigation } from "./navigation.js";
import { screenAt } from "./screens.js";

export function App(): VNode {
  const paired = useStore(token) !== undefined;
  const known = useStore(houseStore) !== undefined;
  const { status } = useStore(link);
  const code = useStore(offeredCode);
  if (!paired) return <PairScreen />;
  if (known && code) return <PairAgainScreen code={code} />;
  if (known) return <Shell outOfDate={status === "lost"} />;
  if (status !== "lost") return <Doorstep title="Hearthgate" />;
  return (
    <Doorstep title="Your home is out of reach">
      <p class="muted">Check that this phone is on your home’s network. The app keeps trying by itself.</p>
    </Doorstep>
  );
}

function Shell({ outOfDate }: { outOfDate: boolean }): VNode {
  const screen = screenAt(useStore(route));
  const openSheet = useStore(sheet);
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${screen.title} · Hearthgate`;
    heading.current?.focus({ preventScroll: true });
  }, [screen]);
  return (
    <div class="shell" data-out-of-date={outOfDate}>
      <Navigation current={screen} />
      <header class="top">
        <StoppedBanner />
        <OutOfDateBanner />
        <ClockBanner />
        <div class="title-bar">
          <h1 ref={heading} tabIndex={-1}>
            {screen.title}
          </h1>
          {!openSheet && <ToastRegion />}
          <StopButton />
        </div>
      </header>
      <main>
        <screen.View />
      </main>
      {openSheet}
    </div>
  );
}
