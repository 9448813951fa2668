import clsx from "clsx";
import { CornerLeftUp } from "lucide-react";
import { Suspense } from "react";
import { Link } from "wouter";
import type { Task } from "@/api/client";
import { compact, dollars } from "@/i18n/format";
import { taskActions } from "@/panels";
import { Badge, buttonClass } from "@/ui";
import { Actions } from "./Actions";
import { t } from "./messages";
import { PullRequest } from "./PullRequest";
import { firstLine, looks, statusNames, statusOf } from "./status";

export function Header({ task, readOnly, shared }: { task: Task; readOnly: boolean; shared: boolean }) {
  const status = statusOf(task);
  const { icon: Icon, tone } = looks[status];
  const { cost_usd, input_tokens, output_tokens } = task.usage;
  return (
    <div className="flex shrink-0 flex-wrap items-center gap-x-2 gap-y-1 px-4 pt-2.5 pb-0.5 sm:flex-nowrap sm:pl-5">
      <h1 className="min-w-0 truncate text-[15px] font-semibold tracking-tight max-sm:w-full">{firstLine(task.prompt)}</h1>
      <Badge tone={tone} role="status" aria-label={t.state}>
        <Icon className={clsx(status === "running" && "animate-spin")} /> {statusNames[status]}
      </Badge>
      <span className="mr-auto text-xs whitespace-nowrap text-faint tabular-nums sm:pr-4">
        {cost_usd === null ? t.details.tokenCount(compact(input_tokens + output_tokens)) : dollars(cost_usd)}
      </span>
      {task.parent && !shared && (
        <Link href={`/tasks/${task.parent}`} className={buttonClass({ size: "sm" })}>
          <CornerLeftUp /> {t.parent}
        </Link>
      )}
      <PullRequest task={task} />
      <Suspense>
        {taskActions.map((Action, i) => (
          <Action key={i} task={task} readOnly={readOnly} />
        ))}
      </Suspense>
      {!readOnly && <Actions task={task} />}
    </div>
  );
}
