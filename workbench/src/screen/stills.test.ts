import { expect, test } from "@playwright/test";
import { stillsOf, type Receipt } from "./stills";

const shot = (blob: string) => ({ picture: { blob, media_type: "image/jpeg" } });
const point = { x: 0.5, y: 0.5 };

function replay(actions: Partial<Receipt>[], ...takeovers: number[]) {
  const receipts = actions.map((action, i) => ({ seq: 10 * i, surface: "browser", kind: "click", outcome: "done", ...action }) as Receipt);
  const taken = takeovers.map((seq) => ({ seq, surface: "browser" }));
  return stillsOf(receipts, taken)
    .map(({ index, moment, picture }) => `${index} ${moment} ${picture?.blob ?? "-"}`)
    .join(", ");
}

test("a target is marked on the picture before it, past looks, refusals and the other screen", () => {
  const between = [{ kind: "look" }, { outcome: "refused", point }, { surface: "computer", point, ...shot("desk") }];
  expect(replay([shot("a"), ...between, { point, ...shot("b") }])).toBe(
    "0 after a, 1 before a, 2 target a, 3 after desk, 4 target a, 4 after b",
  );
});

test("no target is marked on a picture that shows something else", () => {
  const click = { point, ...shot("b") };
  expect(replay([{ late: true, ...shot("b") }, click])).toBe("0 late b, 1 after b");
  expect(replay([shot("a"), click], 5)).toBe("0 after a, 1 after b");
  expect(replay([shot("a"), { outcome: "unknown" }, { point }])).toBe("0 after a, 1 before a, 2 none -");
});
