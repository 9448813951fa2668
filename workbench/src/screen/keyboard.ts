import { keyOf, piecesOf, type Send } from "./input";

const apple = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** The keys that a phone's keyboard tells of only by what they would do. */
const edits: Record<string, string | undefined> = { deleteContentBackward: "Backspace", insertLineBreak: "Enter" };

/** Passes on all that is typed, pasted or composed in a field, which holds nothing but a composition under way. */
export function relayKeyboard(field: HTMLTextAreaElement, send: Send, signal: AbortSignal) {
  const press = (event: Event, key?: string) => {
    if (!key) return;
    event.preventDefault();
    send({ type: "key", key });
  };
  const drain = () => {
    for (const text of piecesOf(field.value)) send({ type: "text", text });
    field.value = "";
  };
  // Safari ends a composition before the key that picks its word, and marks that key only by its code.
  field.addEventListener("keydown", (event) => event.isComposing || event.keyCode === 229 || press(event, keyOf(event, apple)), { signal });
  field.addEventListener("beforeinput", (event) => event.isComposing || press(event, edits[event.inputType]), { signal });
  field.addEventListener("input", (event) => (event as InputEvent).isComposing || drain(), { signal });
  field.addEventListener("compositionend", drain, { signal });
}
