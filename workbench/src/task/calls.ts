import { lookUp } from "@/i18n";
import { t as screen } from "@/screen/messages";
import { t } from "./messages";
import { textOf } from "./spell";
import { firstLine } from "./status";
import type { Call } from "./view";

const subjects = ["command", "pattern", "glob", "path", "query", "url", "task", "name", "question", "action", "id"];

export const verbOf = ({ name, action }: Call) => lookUp(screen.surfaces, action?.surface) ?? lookUp(t.calls.verbs, name) ?? name;

export const subjectOf = ({ args, action }: Call) =>
  firstLine(action?.summary ?? subjects.map((name) => textOf(args[name])).find(Boolean) ?? "");

/** A failure begins with a line of JSON, which is meant for the model. */
export function outputOf({ result }: Call) {
  const output = result?.output ?? "";
  const [head = "", ...rest] = output.split("\n");
  if (!result?.failed) return output;
  try {
    return [textOf((JSON.parse(head) as Record<string, unknown>).failed_step) || head, ...rest].join("\n");
  } catch {
    return output;
  }
}
