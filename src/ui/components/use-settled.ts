import { useEffect, useState } from "preact/hooks";

/**
 * False for a moment after what a control stands for has appeared or changed, or the page has come back into view.
 * A finger that was already on its way then hits nothing.
 */
export function useSettled(subject: string, momentMs: number): boolean {
  const [settledOn, setSettledOn] = useState<string>();
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const restart = (): void => {
      clearTimeout(timer);
      setSettledOn(undefined);
      if (!document.hidden) timer = setTimeout(() => setSettledOn(subject), momentMs);
    };
    restart();
    document.addEventListener("visibilitychange", restart);
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", restart);
    };
  }, [subject, momentMs]);
  return settledOn === subject;
}
