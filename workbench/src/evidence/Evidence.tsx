import type { Task } from "@/api/client";
import { Markdown } from "@/markdown/Markdown";
import { evidenceCards } from "@/panels";
import { Boundary } from "@/shell/Boundary";
import { Notice } from "@/ui";
import { Applied } from "./Applied";
import { Changes } from "./Changes";
import { t } from "./messages";
import { Receipt } from "./Receipt";

export interface EvidenceProps {
  task: Task;
  base: string;
  /** Differs whenever the files may. */
  revision: number;
  readOnly: boolean;
}

export function Evidence(props: EvidenceProps) {
  const { task, readOnly } = props;
  return (
    <div className="flex flex-col gap-4">
      {(task.mode !== "plan" || task.receipt) && <Receipt task={task} />}
      {task.answer && <Markdown text={task.goal.schema ? `~~~~json\n${task.answer}\n~~~~` : task.answer} className="px-1" />}
      {evidenceCards.map((Card, i) => (
        <Boundary key={i}>
          <Card task={task} readOnly={readOnly} />
        </Boundary>
      ))}
      {!!task.protected?.length && <Notice tone="warn">{t.protected(task.protected.join(", "))}</Notice>}
      {!!task.changes?.length && <Changes {...props} />}
      {(!!task.applied?.length || task.branch) && <Applied task={task} readOnly={readOnly} />}
    </div>
  );
}
