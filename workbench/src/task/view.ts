import type { Schemas, Task, TaskEvent } from "@/api/client";

export type EventOf<T extends TaskEvent["type"]> = Extract<TaskEvent, { type: T }>;

export interface Call {
  id: string;
  name: string;
  args: Record<string, unknown>;
  /** The time at which it began to run. */
  began?: string;
  /** What it does in a browser or on a desktop. */
  action?: EventOf<"acting">;
  result?: EventOf<"returned">;
}

/** One reply of the model, with its calls and what they changed. */
export interface Step {
  type: "step";
  seq: number;
  time: string;
  number: number;
  text: string;
  calls: Call[];
  changed: string[];
}

/** The events that are an entry as they stand. */
const told = [
  "created", "said", "uploaded", "asked", "checked", "requested", "decided", "forbidden", "stopped", "orphaned", "failed",
  "offline", "warned", "compacted", "rewound", "forked", "handed-off", "invoked", "took-over", "handed-back", "tuned",
  "pulled", "published", "delayed", "imported",
] as const; // prettier-ignore

/** An "applying" or a "pushing" entry is a plan that was carried out. */
export type Entry = Step | EventOf<(typeof told)[number] | "applying" | "pushing">;

/** All that the task page shows. It follows from the events alone, however they were split up on their way. */
export interface View {
  task: Task;
  entries: Entry[];
  /** The first and the last event that the entries come from. */
  first: number;
  last: number;
  steps: number;
  /** The reply in progress. */
  draft?: { text: string; reasoning: string; retry?: string };
  checking: boolean;
  /** The last event after which the files may be different. */
  revision: number;
  plan?: EventOf<"applying" | "pushing">;
}

export type Action =
  | { type: "event"; event: TaskEvent }
  | { type: "delta"; delta: Schemas["Draft"] }
  | { type: "task"; task: Task }
  | { type: "earlier"; history: Schemas["History"] }
  /** A new connection sends the reply in progress from its start. */
  | { type: "connected" };

export function open(task: Task, { events, steps_before }: Schemas["History"]): View {
  const first = events[0]?.seq ?? 1;
  return events.reduce(fold, { task, entries: [], first, last: first - 1, steps: steps_before, checking: false, revision: 0 });
}

export function reduce(view: View, action: Action): View {
  switch (action.type) {
    case "event":
      return fold(view, action.event);
    case "task":
      return action.task.seq < view.task.seq ? view : { ...view, task: action.task };
    case "connected":
      return { ...view, draft: undefined };
    case "delta": {
      const { reset, text = "", reasoning = "", retry } = action.delta;
      const before = (!reset && view.draft) || { text: "", reasoning: "", retry };
      return { ...view, draft: { ...before, text: before.text + text, reasoning: before.reasoning + reasoning } };
    }
    case "earlier": {
      const page = open(view.task, action.history); // it begins with a step, so it folds by itself
      if (page.last + 1 !== view.first) return view;
      return { ...view, first: page.first, revision: view.revision || page.revision, entries: [...page.entries, ...view.entries] };
    }
  }
}

const endsReply = new Set<TaskEvent["type"]>(["replied", "failed", "offline", "compacted", "rewound", "orphaned", "stopped"]);
const movesFiles = new Set<TaskEvent["type"]>(["changed", "applied", "rewound"]);

function fold(before: View, event: TaskEvent): View {
  if (event.seq <= before.last) return before;
  const view = { ...before, last: event.seq };
  if (endsReply.has(event.type)) Object.assign(view, { draft: undefined, checking: false });
  if (movesFiles.has(event.type)) view.revision = event.seq;

  switch (event.type) {
    case "replied": {
      const calls = (event.calls ?? []).map(({ id, name, args }) => ({ id, name, args: args as Call["args"] }));
      const step = { seq: event.seq, time: event.time, number: ++view.steps, text: event.text ?? "", calls, changed: [] };
      return add(view, { type: "step", ...step });
    }
    case "called":
      return amendCall(view, event.call, { began: event.time });
    case "acting":
      return amendCall(view, event.call, { action: event });
    case "returned":
      return amendCall(view, event.call, { result: event });
    case "changed": {
      const paths = (event.set ?? []).map(({ path }) => path);
      return amendStep(view, ({ changed }) => ({ changed: [...new Set([...changed, ...paths])] }));
    }
    case "checking":
      return { ...view, checking: true };
    case "checked":
      return add({ ...view, checking: false }, event);
    case "applying":
    case "pushing":
      return { ...view, plan: event };
    case "applied":
    case "pushed":
      return view.plan ? add({ ...view, plan: undefined }, view.plan) : view;
    default:
      return (told as readonly string[]).includes(event.type) ? add(view, event as Entry) : view;
  }
}

const add = (view: View, entry: Entry): View => ({ ...view, entries: [...view.entries, entry] });

function amendStep(view: View, change: (step: Step) => Partial<Step>): View {
  const index = view.entries.findLastIndex(({ type }) => type === "step");
  const step = view.entries[index];
  return step?.type === "step" ? { ...view, entries: view.entries.with(index, { ...step, ...change(step) }) } : view;
}

const amendCall = (view: View, id: string, change: Partial<Call>) =>
  amendStep(view, ({ calls }) => ({ calls: calls.map((call) => (call.id === id ? { ...call, ...change } : call)) }));

/** The takeover of a screen that has not been handed back. */
export function takeoverOf(entries: Entry[], surface: string) {
  const last = entries.findLast((entry) => entry.type === "orphaned" || ("surface" in entry && entry.surface === surface));
  return last?.type === "took-over" ? last : undefined;
}

/** Whether the answer is a plan. It is not if the task was put in plan mode only afterwards. */
export function hasPlanned({ task, entries }: View) {
  const since = entries.slice(entries.findLastIndex(({ type }) => type === "step") + 1);
  return task.state === "done" && task.mode === "plan" && !since.some((entry) => entry.type === "tuned" && entry.mode);
}

/** The entries, by their seq, that rewinds have left behind. A rewind that was itself left behind does not count. */
export function abandoned(entries: Entry[]) {
  const left = new Set<number>();
  let upTo = Infinity;
  for (const entry of entries.toReversed()) {
    if (entry.seq > upTo) left.add(entry.seq);
    else if (entry.type === "rewound") upTo = entry.to;
  }
  return left;
}
