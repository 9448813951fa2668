import { Link } from "wouter";
import type { Schemas } from "@/api/client";
import { dateTime } from "@/i18n/format";
import { looks, statusNames } from "@/task/status";
import { Badge, Notice } from "@/ui";
import { t } from "./messages";

export function RunLine({ run }: { run: Schemas["ScheduledRun"] }) {
  const when = dateTime(run.due) + (run.by_hand ? `, ${t.byHand}` : "");
  const status = run.state === "done" && run.verified ? "verified" : run.state;
  if (run.error) return <Notice tone="bad">{`${t.failed} · ${when}\n${run.error}`}</Notice>;
  if (!status) {
    return (
      <p className="flex items-center gap-2 text-faint">
        <Badge>{run.task ? t.removed : t.starting}</Badge> {when}
      </p>
    );
  }
  return (
    <Link href={`/tasks/${run.task}`} className="group flex w-fit items-center gap-2 text-muted">
      <Badge tone={looks[status].tone}>{statusNames[status]}</Badge> <span className="group-hover:underline">{when}</span>
    </Link>
  );
}
