import { useId, useState } from "react";
import type { Schemas } from "@/api/client";
import { PlaceOption, type Place } from "@/composer/PlaceOption";
import { Checkbox } from "@/ui";
import { serviceName, useChat } from "../chat/overview";
import { Choice, Text, words } from "../parts";
import { t } from "./messages";

export function ScheduleFields({ schedule, terms }: { schedule?: Schemas["Scheduled"]; terms: Schemas["TermsBody"] }) {
  const id = useId();
  const [place, setPlace] = useState<Place>({
    kind: schedule?.dir ? "folder" : schedule?.repository ? "repository" : "none",
    folder: schedule?.dir ?? "",
    repository: schedule?.repository ?? "",
  });
  const chat = useChat().data;
  const channels = {
    "": t.nowhere,
    ...(schedule?.to && { [schedule.to]: schedule.to }),
    ...Object.fromEntries(chat?.accounts.map(({ service }) => [service, t.direct(serviceName(service))]) ?? []),
    ...Object.fromEntries(chat?.rooms.map((room) => [room.id, room.id]) ?? []),
  };
  const zone = schedule?.zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  return (
    <>
      {!schedule && <Text required name="name" label={words.name} hint={t.nameHint} maxLength={64} placeholder="weekly-deps" />}
      <Text required name="prompt" rows={3} label={t.prompt} defaultValue={schedule?.prompt} />
      <div className="grid gap-4 sm:grid-cols-2">
        <Text
          required
          name="cron"
          label={t.cron}
          hint={t.cronHint}
          list={`${id}-cron`}
          placeholder="0 9 * * mon-fri"
          defaultValue={schedule?.cron}
        />
        <Text required name="zone" label={t.zone} list={`${id}-zone`} defaultValue={zone} />
      </div>
      <datalist id={`${id}-cron`}>
        {Object.entries(t.usual).map(([cron, meaning]) => (
          <option key={cron} value={cron} label={meaning} />
        ))}
      </datalist>
      <datalist id={`${id}-zone`}>
        {Intl.supportedValuesOf("timeZone").map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <div className="flex items-center justify-between gap-2 text-sm font-medium">
        {t.place} <PlaceOption value={place} onChange={setPlace} />
      </div>
      {place.kind !== "none" && <input type="hidden" name={place.kind === "folder" ? "dir" : "repository"} value={place[place.kind]} />}
      {place.kind === "folder" && <Checkbox name="apply" label={t.apply} defaultChecked={terms.apply} />}
      <Text
        name="verify"
        rows={2}
        label={t.verify}
        hint={t.verifyHint}
        placeholder={words.optional}
        defaultValue={terms.verify?.join("\n")}
      />
      <Text name="allow" rows={2} label={t.allow} hint={t.allowHint} placeholder={words.optional} defaultValue={terms.allow?.join("\n")} />
      <Text
        name="max_cost"
        type="number"
        min={0.0001}
        step="any"
        label={t.cost}
        placeholder={words.optional}
        defaultValue={terms.max_cost}
      />
      {Object.keys(channels).length > 1 && <Choice name="to" label={t.to} options={channels} defaultValue={schedule?.to} />}
    </>
  );
}
