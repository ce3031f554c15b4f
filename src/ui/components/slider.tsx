import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";

/** How far a finger goes sideways before it is dragging, and not beginning to scroll. */
const DRAG_PX = 12;
/** Half the thumb's width, as a share of the track's height. The thumb's middle stops that far from each end. */
const THUMB_INSET = 0.3;

interface SliderProps {
  label: string;
  value: number | undefined;
  min: number;
  max: number;
  step?: number;
  busy?: boolean;
  disabled?: boolean;
  words(value: number | undefined): string;
  /** Called when a sideways drag is let go, on a tap, and on a key. Never for a scroll. */
  onChange(value: number): void;
}

/** A browser's own slider jumps to wherever a finger lands, so the input here takes only keys. */
export function Slider(props: SliderProps): VNode {
  const { label, min, max, step = 1, busy, disabled, words, onChange } = props;
  const [dragged, setDragged] = useState<number>();
  const press = useRef<{ x: number; y: number; isDrag: boolean } | undefined>(undefined);
  const value = dragged ?? props.value;

  function valueAt({ currentTarget, clientX }: MouseEvent): number {
    const { left, width, height } = (currentTarget as HTMLElement).getBoundingClientRect();
    const inset = height * THUMB_INSET;
    const wanted = ((clientX - left - inset) / (width - 2 * inset)) * (max - min);
    return Math.min(max, Math.max(min, min + Math.round(wanted / step) * step));
  }

  function move(event: PointerEvent): void {
    const from = press.current;
    if (!from || event.buttons === 0) return;
    const [across, along] = [Math.abs(event.clientX - from.x), Math.abs(event.clientY - from.y)];
    from.isDrag ||= across > DRAG_PX && across > 2 * along;
    if (from.isDrag) setDragged(valueAt(event));
  }

  const gestures = {
    onPointerDown({ currentTarget, pointerId, clientX, clientY }: PointerEvent): void {
      press.current = { x: clientX, y: clientY, isDrag: false };
      (currentTarget as HTMLElement).setPointerCapture(pointerId);
    },
    onPointerMove: move,
    onPointerUp(event: PointerEvent): void {
      if (press.current?.isDrag) onChange(valueAt(event));
      setDragged(undefined);
    },
    onPointerCancel(): void {
      press.current = undefined;
      setDragged(undefined);
    },
    // A browser gives no click for a scroll, or for the touch that stops one.
    onClick: (event: MouseEvent) => press.current?.isDrag === false && onChange(valueAt(event)),
  };

  return (
    <div class="slider">
      <div class="track" {...(disabled ? {} : gestures)}>
        <input
          type="range"
          aria-label={label}
          aria-valuetext={words(value)}
          min={min}
          max={max}
          step={step}
          value={value}
          disabled={disabled}
          style={{ "--filled": `${(100 * ((value ?? min) - min)) / (max - min)}%` }}
          onInput={({ currentTarget }) => onChange(currentTarget.valueAsNumber)}
        />
      </div>
      <output aria-busy={busy || dragged !== undefined}>{words(value)}</output>
    </div>
  );
}
