import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { closeSheet, openSheet, sheet } from "../state/overlays.js";
import { Button, CallButton } from "./button.js";
import { ToastRegion } from "./toast.js";

interface SheetProps {
  title: string;
  /** Stands beside the title. */
  tools?: VNode;
  children: ComponentChildren;
}

/** A modal dialog: it rises from the bottom of a phone, and stands in the middle of a desktop. */
export function Sheet({ title, tools, children }: SheetProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => queueMicrotask(() => opener?.focus({ preventScroll: true }));
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: this is the tap on the backdrop, and Escape does the same.
    <dialog
      ref={dialog}
      class="sheet"
      aria-labelledby={titleId}
      onClose={closeSheet}
      onClick={({ target }) => target === dialog.current && closeSheet()}
    >
      <div class="sheet-head">
        <h2 id={titleId} tabIndex={-1} autofocus>
          {title}
        </h2>
        {tools}
        <Button look="plain" icon="cross" label="Close" onPress={closeSheet} />
        {/* All outside a modal dialog is inert, so it needs a region of its own. */}
        <ToastRegion />
      </div>
      <div class="sheet-body stack">{children}</div>
    </dialog>
  );
}

interface ConfirmProps extends SheetProps {
  confirm: string;
  look?: "primary" | "danger";
  onConfirm(): Promise<unknown>;
}

export function ConfirmSheet({ title, confirm, look = "primary", onConfirm, children }: ConfirmProps): VNode {
  async function confirmAndClose(): Promise<void> {
    const asking = sheet.value;
    await onConfirm();
    // Another sheet may have opened while the answer was on its way.
    if (sheet.value === asking) closeSheet();
  }
  return (
    <Sheet title={title}>
      {children}
      <div class="buttons">
        <Button onPress={closeSheet}>Cancel</Button>
        <CallButton look={look} onPress={confirmAndClose}>
          {confirm}
        </CallButton>
      </div>
    </Sheet>
  );
}

interface Question extends Pick<ConfirmProps, "title" | "confirm" | "look" | "onConfirm"> {
  /** What will follow from a yes. */
  consequence: string;
}

/** Asks before something that cannot be undone. A sheet that was open comes back after either answer. */
export function confirmFirst({ consequence, ...question }: Question): void {
  openSheet(
    <ConfirmSheet {...question}>
      <p>{consequence}</p>
    </ConfirmSheet>,
    { returns: true },
  );
}
