import type { ComponentChildren, VNode } from "preact";

/** The page before there is a home to show. */
export function Doorstep({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <main class="doorstep stack">
      <img src="icon.svg" alt="Hearthgate" width={64} height={64} />
      <h1>{title}</h1>
      {children}
    </main>
  );
}
