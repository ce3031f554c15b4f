import { useEffect, useState } from "preact/hooks";
import type { Method, Notifications, ParamsOf, ResultOf } from "../../model/api.js";
import { messageOf } from "../../model/errors.js";
import { showToast } from "../state/overlays.js";
import { useStore } from "../state/store.js";
import { call, catchUps, link, onNews } from "./link.js";
import { InterruptedError } from "./socket.js";

export function useLive(): boolean {
  return useStore(link).status === "live";
}

export interface Loaded<Answer> {
  answer?: Answer;
  problem?: string;
  reload(): void;
}

/** Loads again when `key` changes, and whenever the link comes back. */
export function useLoaded<Answer>(key: string, load: () => Promise<Answer>): Loaded<Answer> {
  const live = useLive();
  const caughtUp = useStore(catchUps);
  const [round, setRound] = useState(0);
  const [state, setState] = useState<{ key: string; answer?: Answer; problem?: string }>();
  useEffect(() => {
    let wanted = live;
    if (live) {
      load().then(
        (answer) => wanted && setState({ key, answer }),
        // After a dropped link the last answer stays, until the link is back.
        (error) => {
          const isDropped = error instanceof InterruptedError || link.value.status !== "live";
          if (wanted && !isDropped) setState({ key, problem: messageOf(error) });
        },
      );
    }
    return () => {
      wanted = false;
    };
  }, [key, live, round, caughtUp]);
  return { ...(state?.key === key ? state : {}), reload: () => setRound((last) => last + 1) };
}

/** The answer to a read, asked for again on each notification named in `staleOn`. */
export function useAnswer<Name extends Method>(
  method: Name,
  params: ParamsOf<Name>,
  ...staleOn: (keyof Notifications)[]
): Loaded<ResultOf<Name>> {
  const loaded = useLoaded(JSON.stringify([method, params]), () => call(method, params));
  useEffect(() => {
    const cancels = staleOn.map((name) => onNews(name, loaded.reload));
    return () => {
      for (const cancel of cancels) cancel();
    };
  }, [staleOn.join()]);
  return loaded;
}

/** Loads again a while after each answer, for what changes with no news. A hidden page waits until it shows. */
export function useRefresh(reload: () => void, answer: unknown, afterMs: number): void {
  useEffect(() => {
    const timer = setInterval(() => document.hidden || reload(), afterMs);
    return () => clearInterval(timer);
  }, [answer]);
}

export interface Task {
  busy: boolean;
  /** It is not busy, and the home can be reached. */
  ready: boolean;
  run(work: () => Promise<unknown>): void;
}

/** Runs what a tap asks for, and shows its error. */
export function useTask(): Task {
  const live = useLive();
  const [busy, setBusy] = useState(false);
  return {
    busy,
    ready: live && !busy,
    run(work) {
      setBusy(true);
      work()
        .catch((error) => showToast("bad", messageOf(error)))
        .finally(() => setBusy(false));
    },
  };
}
