import { Pause, Play } from "lucide-react";
import { api, call, type Schemas } from "@/api/client";
import { baseName, dateTime } from "@/i18n/format";
import { Badge, Button, Disclosure, IconButton } from "@/ui";
import { useNow } from "@/ui/useNow";
import { byName, Remove, Row, useChange, useMayChange } from "../parts";
import { EarlierRuns } from "./EarlierRuns";
import { EditSchedule } from "./EditSchedule";
import { t } from "./messages";
import { RunLine } from "./RunLine";

export function ScheduleRow({ schedule }: { schedule: Schemas["Scheduled"] }) {
  const { name, paused, next, runs } = schedule;
  const [last] = runs;
  const change = useChange((verb: "run" | "pause" | "resume") => call(api.POST(`/schedules/{name}/${verb}`, byName(name))));
  const busy = !!last && !last.error && (!last.task || ["running", "needs-input", "paused"].includes(last.state ?? ""));
  const overdue = useNow() > Date.parse(next ?? "") && busy;
  const place = schedule.dir ?? schedule.repository;
  const actions = useMayChange() && (
    <>
      <Button size="sm" disabled={busy} aria-label={`${t.run} ${name}`} onClick={() => change.mutate("run")}>
        {t.run}
      </Button>
      <IconButton
        size="sm"
        icon={paused ? Play : Pause}
        label={`${paused ? t.resume : t.pause} ${name}`}
        onClick={() => change.mutate(paused ? "resume" : "pause")}
      />
      {/* Replacing it would drop its uploads. */}
      {!schedule.files && <EditSchedule schedule={schedule} />}
      <Remove subject={name} description={t.removal} submit={() => call(api.DELETE("/schedules/{name}", byName(name)))} />
    </>
  );
  return (
    <Row
      title={name}
      badges={
        <>
          <Badge className="max-w-full overflow-hidden font-mono">{schedule.cron}</Badge>
          {(paused || overdue) && <Badge tone="warn">{paused ? t.paused : t.overdue}</Badge>}
        </>
      }
      facts={[schedule.zone, place && baseName(place), schedule.to && `→ ${schedule.to}`, next && !overdue && t.next(dateTime(next))]}
      actions={actions}
    >
      <p className="line-clamp-2 text-muted">{schedule.prompt}</p>
      {last && <RunLine run={last} />}
      {last && last.number > 1 && (
        <Disclosure summary={t.runs} className="w-fit! rounded text-faint">
          <EarlierRuns name={name} before={last.number} />
        </Disclosure>
      )}
    </Row>
  );
}
