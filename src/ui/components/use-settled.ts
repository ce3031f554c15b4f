import { useEffect, useState } from "preact/hooks";

/**
 * False for a moment after what a control stands for has appeared or changed, or the page has come back into view.
 * It gives time to read, where the tap guard gives only time to aim.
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
