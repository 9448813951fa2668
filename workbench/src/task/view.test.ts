import { expect, test } from "@playwright/test";
import type { Task, TaskEvent } from "@/api/client";
import { abandoned, hasPlanned, open, reduce, takeoverOf, type Action, type View } from "./view";

const task = { seq: 0 } as Task;
const journal = (...facts: object[]) => facts.map((fact, i) => ({ seq: i + 1, time: "2027-01-01T00:00:00Z", ...fact }) as TaskEvent);
const whole = (events: TaskEvent[]) => open(task, { events, steps_before: 0 });
const after = (view: View, ...actions: Action[]) => actions.reduce(reduce, view);

const created = { type: "created", prompt: "go" };
const replied = (...ids: string[]) => ({ type: "replied", text: "hm", calls: ids.map((id) => ({ id, name: "bash", args: {} })) });
const returned = (call: string) => ({ type: "returned", call, output: `of ${call}` });
const rewound = (to: number) => ({ type: "rewound", to });

test("results find their calls, past a message that came in between", () => {
  const changed = { type: "changed", set: [{ path: "a.txt" }] };
  const view = whole(journal(created, replied("a", "b"), { type: "said", text: "stop" }, returned("b"), changed, changed));
  expect(view.entries).toMatchObject([
    { type: "created" },
    { type: "step", number: 1, changed: ["a.txt"], calls: [{ id: "a" }, { id: "b", result: { output: "of b" } }] },
    { type: "said" },
  ]);
  expect(view.revision).toBe(6);
});

test("a draft grows, starts again, and gives way to the reply", () => {
  const events = journal(created, replied());
  const delta = (text: string, reset?: boolean): Action => ({ type: "delta", delta: { text, reset } });
  const view = after(whole(events.slice(0, 1)), delta("a", true), delta("b"));
  expect(view.draft?.text).toBe("ab");
  expect(after(view, delta("c", true)).draft?.text).toBe("c");
  expect(after(view, { type: "connected" }, delta("abc")).draft?.text).toBe("abc");
  expect(after(view, { type: "event", event: events[1]! })).toEqual(whole(events));
});

test("an apply is told only once it is carried out", () => {
  const applying = { type: "applying", steps: [] };
  expect(whole(journal(applying, { type: "rolled_back" }, applying, { type: "applied" })).entries).toMatchObject([{ seq: 3 }]);
});

test("a push is told only once it has arrived", () => {
  const pushing = { type: "pushing" };
  expect(whole(journal(pushing, { type: "delayed" }, pushing, { type: "pushed" })).entries).toMatchObject([{ seq: 2 }, { seq: 3 }]);
});

test("a screen is held until it is handed back", () => {
  const [took, gave] = [
    (surface: string) => ({ type: "took-over", surface, by: "ann" }),
    (surface: string) => ({ type: "handed-back", surface }),
  ];
  const holder = (...facts: object[]) => takeoverOf(whole(journal(...facts)).entries, "browser")?.by;
  expect(holder(took("browser"), replied(), took("computer"), gave("computer"))).toBe("ann");
  expect(holder(took("browser"), gave("browser"), took("computer"))).toBeUndefined();
});

test("an answer from before plan mode is no plan", () => {
  const planned = (...facts: object[]) => hasPlanned({ ...whole(journal(...facts)), task: { ...task, state: "done", mode: "plan" } });
  const tuned = { type: "tuned", mode: "plan" };
  expect([planned(tuned, replied(), { type: "tuned", effort: "low" }), planned(replied(), tuned)]).toEqual([true, false]);
});

test("an older summary does not replace a newer one", () => {
  const summary = (seq: number): Action => ({ type: "task", task: { seq } as Task });
  expect(after(whole([]), summary(5), summary(4)).task.seq).toBe(5);
});

test("an event of a newer server is passed over", () => {
  expect(whole(journal({ type: "unheard-of" }))).toMatchObject({ entries: [], last: 1 });
});

test("a rewind leaves steps behind, and a later one can bring them back", () => {
  const left = (...facts: object[]) => [...abandoned(whole(journal(created, replied(), replied(), ...facts)).entries)].sort();
  expect(left(rewound(2), replied())).toEqual([3]);
  expect(left(rewound(2), replied(), rewound(3))).toEqual([4, 5]);
  expect(left(rewound(2), replied(), rewound(1))).toEqual([2, 3, 4, 5]);
});

test("the view is the same however its events were paged, streamed and repeated", () => {
  let seed = 1;
  const below = (n: number) => (seed = (seed * 48271) % 2147483647) % n;
  for (let round = 0; round < 100; round++) {
    const steps = Array.from({ length: 1 + below(12) }, (_, step) => {
      const ids = Array.from({ length: below(3) }, (_, i) => `${step}.${i}`);
      return [replied(...ids), ...ids.map(returned), [{ type: "said" }, { type: "checked" }, rewound(1), { type: "resumed" }][below(4)]!];
    });
    const events = journal(created, ...steps.flat());
    const stepsIn = (end: number) => events.slice(0, end).filter(({ type }) => type === "replied").length;
    const pageTo = (end: number) => {
      const limit = end - 1 - below(6);
      const start = Math.max(
        0,
        events.findLastIndex(({ type }, i) => type === "replied" && i <= limit),
      );
      return { events: events.slice(start, end), steps_before: stepsIn(start) };
    };

    let view = open(task, pageTo(1 + below(events.length)));
    while (view.first > 1 || view.last < events.length) {
      const history = pageTo(view.first - 1);
      if (view.first > 1 && below(2)) view = after(view, { type: "earlier", history }, { type: "earlier", history });
      const again = events.slice(Math.max(0, view.last - below(3)), view.last + below(4));
      view = after(view, ...again.map((event) => ({ type: "event", event }) as const));
    }
    expect(view, `round ${round}`).toEqual(whole(events));
  }
});
