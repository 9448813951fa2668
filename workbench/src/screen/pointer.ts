import type { Point, Send } from "./input";

const buttons = ["left", "middle", "right"];

/** How far a finger may stray in a tap, in pixels, and how long it rests before a drag, in milliseconds. */
const [slop, rest] = [8, 350];

const within = (n: number) => Math.min(1, Math.max(0, n));

function pointOn(canvas: HTMLCanvasElement, { clientX, clientY }: MouseEvent): Point {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return { x: within((clientX - left) / width), y: within((clientY - top) / height) };
}

/** Passes on what a mouse does. Only its own events count clicks, and tell of a second button. */
export function relayMouse(canvas: HTMLCanvasElement, send: Send, signal: AbortSignal) {
  const click = (type: "down" | "up") => (event: MouseEvent) => {
    event.preventDefault(); // or the keyboard would leave
    const button = buttons[event.button];
    if (button) send({ type, ...pointOn(canvas, event), button, clicks: Math.min(event.detail, 3) });
  };
  const turn = (event: WheelEvent) => {
    event.preventDefault();
    const unit = [1, 40, canvas.height][event.deltaMode] ?? 1;
    send({ type: "wheel", ...pointOn(canvas, event), dx: event.deltaX * unit, dy: event.deltaY * unit });
  };
  canvas.addEventListener("pointerdown", ({ pointerId }) => canvas.setPointerCapture(pointerId), { signal }); // a drag may end outside
  canvas.addEventListener("mousedown", click("down"), { signal });
  canvas.addEventListener("mouseup", click("up"), { signal });
  canvas.addEventListener("mousemove", (event) => send({ type: "move", ...pointOn(canvas, event) }), { signal });
  canvas.addEventListener("wheel", turn, { signal, passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
}

/** Makes a click of a tap, a turn of the wheel of a swipe, and a drag of a finger that rests before it moves. */
export function relayTouch(canvas: HTMLCanvasElement, send: Send, signal: AbortSignal) {
  let touch: { first: PointerEvent; last: PointerEvent; does: "tap" | "scroll" | "drag" } | undefined;

  function begin(event: PointerEvent) {
    if (event.pointerType !== "touch") return;
    event.preventDefault(); // or a mouse's events would follow
    if (event.isPrimary) touch = { first: event, last: event, does: "tap" };
    else if (touch?.does !== "drag") touch = undefined; // two fingers zoom this page
  }

  function move(event: PointerEvent) {
    if (touch?.first.pointerId !== event.pointerId) return;
    const { first, last } = touch;
    if (touch.does === "tap") {
      if (Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) < slop) return;
      touch.does = event.timeStamp - first.timeStamp < rest ? "scroll" : "drag";
      if (touch.does === "drag") send({ type: "down", ...pointOn(canvas, first) });
    }
    const scale = canvas.width / canvas.clientWidth;
    const [dx, dy] = [(last.clientX - event.clientX) * scale, (last.clientY - event.clientY) * scale];
    send(touch.does === "drag" ? { type: "move", ...pointOn(canvas, event) } : { type: "wheel", ...pointOn(canvas, first), dx, dy });
    touch.last = event;
  }

  function end(event: PointerEvent) {
    if (touch?.first.pointerId !== event.pointerId) return;
    const tapped = touch.does === "tap" && event.type === "pointerup";
    if (tapped) send({ type: "down", ...pointOn(canvas, touch.last) });
    if (tapped || touch.does === "drag") send({ type: "up", ...pointOn(canvas, touch.last) });
    touch = undefined;
  }

  canvas.addEventListener("pointerdown", begin, { signal });
  canvas.addEventListener("pointermove", move, { signal });
  canvas.addEventListener("pointerup", end, { signal });
  canvas.addEventListener("pointercancel", end, { signal });
}
