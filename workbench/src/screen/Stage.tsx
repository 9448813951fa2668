import clsx from "clsx";
import { useEffect, type RefObject } from "react";
import { paced, type Send } from "./input";
import { relayKeyboard } from "./keyboard";
import { t } from "./messages";
import { relayMouse, relayTouch } from "./pointer";

interface Props {
  canvas: RefObject<HTMLCanvasElement | null>;
  /** The field that takes the keyboard. */
  field: RefObject<HTMLTextAreaElement | null>;
  hidden: boolean;
  byTouch: boolean;
  /** Is there while the person has control. */
  send?: Send;
  describedBy: string;
}

/** The picture of a screen, which takes the input of whoever has control. */
export function Stage({ canvas, field, hidden, byTouch, send, describedBy }: Props) {
  useEffect(() => {
    if (!send || hidden) return;
    const [picture, keys, ended] = [canvas.current!, field.current!, new AbortController()];
    const { signal } = ended;
    function aim({ pointerType, clientX, clientY }: PointerEvent) {
      const focus = pointerType !== "touch" || document.activeElement === keys; // a phone's keyboard waits to be asked for
      if (keys.value) keys.blur(); // which ends a composition, while its own field still has the focus over there
      Object.assign(keys.style, { left: `${clientX}px`, top: `${clientY}px` }); // an input method shows its words there
      if (focus) keys.focus({ preventScroll: true });
    }
    picture.addEventListener("pointerdown", aim, { signal });
    const inOrder = paced((input) => signal.aborted || send(input));
    relayMouse(picture, inOrder, signal);
    relayTouch(picture, inOrder, signal);
    relayKeyboard(keys, inOrder, signal);
    if (!byTouch) keys.focus({ preventScroll: true });
    return () => ended.abort();
  }, [canvas, field, hidden, byTouch, send]);

  return (
    <div hidden={hidden} className="group relative m-2 min-h-32 flex-1 sm:mx-4">
      <canvas
        ref={canvas}
        role="img"
        aria-label={t.live.picture}
        className={clsx(
          "absolute inset-x-0 top-0 mx-auto max-h-full max-w-full rounded-sm select-none",
          send
            ? "touch-pinch-zoom ring-2 ring-accent/50 group-focus-within:ring-3 group-focus-within:ring-accent"
            : "ring ring-line-strong",
        )}
      />
      {send && (
        <textarea
          ref={field}
          aria-label={t.live.keyboard}
          aria-describedby={describedBy}
          tabIndex={-1} // Tab goes to the far side, so it must not lead in here
          rows={1}
          placeholder=" "
          autoComplete="off"
          autoCorrect="off"
          autoCapitalize="none"
          spellCheck={false}
          className="pointer-events-none fixed field-sizing-content resize-none rounded-md border bg-raised px-1 text-lg placeholder-shown:opacity-0"
        />
      )}
    </div>
  );
}
