import { Pencil, Plus } from "lucide-react";
import { api, call, type Schemas } from "@/api/client";
import { Ask, words, type Values } from "../parts";
import { t } from "./messages";
import { ScheduleFields } from "./ScheduleFields";

/** Adds a schedule, or changes one. Terms that have no field here stay as they are. */
export function EditSchedule({ schedule }: { schedule?: Schemas["Scheduled"] }) {
  const terms = (schedule?.terms ?? {}) as Schemas["TermsBody"];
  function save(v: Values) {
    // What was not touched is kept, since an item may have several lines.
    const list = (name: "verify" | "allow") => {
      if (v.raw(name).replaceAll("\r", "") === (terms[name] ?? []).join("\n")) return terms[name];
      return v.text(name) ? v.lines(name) : undefined;
    };
    const dir = v.optional("dir");
    const body = {
      ...terms,
      name: schedule?.name ?? v.text("name"),
      replace: !!schedule,
      agent: schedule?.agent,
      prompt: v.text("prompt"),
      cron: v.text("cron"),
      zone: v.text("zone"),
      to: v.optional("to"),
      dir,
      repository: v.optional("repository"),
      apply: dir ? v.has("apply") : undefined, // an empty box means no, whatever the settings say
      verify: list("verify"),
      allow: list("allow"),
      max_cost: v.number("max_cost") || undefined,
    };
    return call(api.POST("/schedules", { body }));
  }
  const how = schedule
    ? { icon: Pencil, label: words.edit, subject: schedule.name, action: words.save }
    : { icon: Plus, label: t.add, action: words.add };
  return (
    <Ask {...how} submit={save}>
      <ScheduleFields schedule={schedule} terms={terms} />
    </Ask>
  );
}
