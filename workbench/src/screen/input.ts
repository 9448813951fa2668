/** A place on the screen, from 0 to 1 across and down. */
export interface Point {
  x: number;
  y: number;
}

/** One thing that a person does. OpenAPI has no place for a WebSocket's messages, so it is spelled out here. */
export type Input =
  | ({ type: "move" } & Point)
  | ({ type: "down" | "up"; button?: string; clicks?: number } & Point)
  | ({ type: "wheel"; dx: number; dy: number } & Point)
  | { type: "key"; key: string }
  | { type: "text"; text: string };

export type Send = (input: Input) => void;

type Stroke = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "altKey" | "shiftKey" | "metaKey">;

const named = /^(Backspace|Tab|Enter|Escape|Page(Up|Down)|End|Home|Arrow\w+|Insert|Delete|F([1-9]|1[0-2]))$/;

/** Names a key for the far side, or leaves it to this browser: what writes or pastes then arrives as text, and Shift+Tab leaves. */
export function keyOf({ key, code, ctrlKey, altKey, shiftKey, metaKey }: Stroke, apple: boolean) {
  const control = ctrlKey || metaKey; // the far side has no Command key
  if ([...key].length === 1) {
    const writes = control ? ctrlKey && altKey : !altKey || apple; // Windows reports AltGr as Control and Alt
    if (writes) return;
    key = (/^[ -~]$/.test(key) ? key : (/^Key(.)$/.exec(code)?.[1] ?? key)).toLowerCase(); // shortcuts are Latin in any layout
  } else if (!named.test(key)) return;
  const name = [control && "Control", altKey && "Alt", shiftKey && "Shift", key].filter(Boolean).join("+");
  return ["Shift+Tab", "Control+v", "Control+Shift+v", "Shift+Insert"].includes(name) ? undefined : name;
}

/** Cuts a long paste into pieces that the server takes, and never inside a character. */
export const piecesOf = (text: string) => text.match(/.{1,4096}/gsu) ?? [];

/** Joins moves, and turns of the wheel, that come faster than a screen can show them. All keeps its order. */
export function paced(send: Send): Send {
  let held: Input | undefined;
  const flush = () => {
    if (held) send(held);
    held = undefined;
  };
  return (input) => {
    if (held?.type !== input.type) flush();
    if (input.type !== "move" && input.type !== "wheel") return send(input);
    if (!held) setTimeout(flush, 40);
    held = held?.type === "wheel" && input.type === "wheel" ? { ...input, dx: held.dx + input.dx, dy: held.dy + input.dy } : input;
  };
}
