import { Link } from "wouter";
import type { Task } from "@/api/client";
import { withMovesJoined } from "@/evidence/moves";
import { ago, baseName, dateTime, dollars } from "@/i18n/format";
import { t as screen } from "@/screen/messages";
import { Screenshot } from "@/screen/Screenshot";
import { firstLine, statusNames, statusOf } from "@/task/status";
import { StatusIcon } from "@/task/StatusIcon";
import { useOwnFolder } from "@/task/useOwnFolder";
import { Badge } from "@/ui";
import { t } from "./messages";

/** The one thing to know about a task just now. */
function gist(task: Task) {
  const status = statusOf(task);
  if (status === "needs-input") return task.pending?.[0]?.summary ?? task.reason;
  if (status === "running") return task.todos?.find(({ status }) => status === "in_progress")?.text ?? t.step(task.steps + 1);
  if (status === "blocked") return task.reason;
  return task.state === "done" ? firstLine(task.answer).replace(/^#+ |\*\*|`/g, "") : statusNames[status];
}

export function TaskRow({ task, now }: { task: Task; now: number }) {
  const changes = withMovesJoined(task.changes ?? []).length;
  const outputs = task.outputs?.length ?? 0;
  const picture = task.pending?.[0]?.picture;
  // The server's own folders end in random letters.
  const folder = useOwnFolder(task) ? baseName(task.project).replace(/-\w+$/, "") : baseName(task.project);
  return (
    <li>
      <Link href={`/tasks/${task.id}`} className="flex items-center gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-hover/60">
        <StatusIcon status={statusOf(task)} className="mt-0.75 self-start" />
        <div className="min-w-0 flex-1">
          <p className="truncate font-medium">{firstLine(task.prompt)}</p>
          <p className="truncate text-sm text-faint">
            {folder} · {firstLine(gist(task))}
          </p>
          {picture && (
            <Screenshot
              id={task.id}
              picture={picture}
              alt={screen.picture.target}
              className="mt-1.5 max-h-32 rounded-lg border border-line-strong"
            />
          )}
        </div>
        <div className="flex items-center gap-2 text-xs text-faint tabular-nums max-sm:hidden">
          {changes > 0 ? <Badge>{t.changes(changes)}</Badge> : !!task.applied?.length && <Badge tone="good">{t.applied}</Badge>}
          {outputs > 0 && <Badge>{t.outputs(outputs)}</Badge>}
          <span className="w-12 text-right">{!!task.usage.cost_usd && dollars(task.usage.cost_usd)}</span>
        </div>
        <time dateTime={task.updated} title={dateTime(task.updated)} className="shrink-0 text-right text-xs text-faint sm:w-14">
          {ago(task.updated, now)}
        </time>
      </Link>
    </li>
  );
}
