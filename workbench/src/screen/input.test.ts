import { expect, test } from "@playwright/test";
import { keyOf, paced, piecesOf, type Input } from "./input";

function name(key: string, held = "", code = "", apple = false) {
  const [ctrlKey, altKey, shiftKey, metaKey] = [held.includes("C"), held.includes("A"), held.includes("S"), held.includes("M")];
  return keyOf({ key, code, ctrlKey, altKey, shiftKey, metaKey }, apple);
}

test("shortcuts and keys that write nothing are named, in any layout", () => {
  expect([name("Tab"), name("ArrowLeft", "CS"), name("a", "M"), name("Z", "CS"), name("ф", "C", "KeyA"), name("f", "A")]).toEqual([
    "Tab", "Control+Shift+ArrowLeft", "Control+a", "Control+Shift+z", "Control+a", "Alt+f",
  ]); // prettier-ignore
});

test("what writes, pastes or leaves stays with this browser", () => {
  const writing = [name("A", "S"), name(" "), name("@", "CA"), name("ç", "A", "KeyC", true), name("Dead"), name("Shift", "S")];
  const others = [name("v", "C"), name("v", "M"), name("м", "C", "KeyV"), name("Insert", "S"), name("Tab", "S")];
  expect([...writing, ...others].filter(Boolean)).toEqual([]);
});

test("a long paste is cut between characters", () => {
  const text = `a\n${"𠮷".repeat(40_000)}`;
  expect(piecesOf(text).join("")).toBe(text);
  expect(piecesOf(text).filter((piece) => /\p{Surrogate}/u.test(piece) || new Blob([piece]).size > 65_536)).toEqual([]);
});

test("moves and turns are joined, and nothing overtakes them", () => {
  const sent: Input[] = [];
  const at = { x: 0, y: 0 };
  const wheel = { type: "wheel", ...at, dx: 1, dy: 2 } as const;
  const inputs: Input[] = [{ type: "move", ...at }, { type: "move", x: 1, y: 1 }, wheel, wheel, { type: "down", ...at }];
  inputs.forEach(paced((input) => sent.push(input)));
  expect(sent).toEqual([inputs[1], { ...wheel, dx: 2, dy: 4 }, inputs[4]]);
});
