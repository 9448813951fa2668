import type { Task } from "@/api/client";
import { EffortOption, type Effort } from "@/composer/EffortOption";
import { ModelOption } from "@/composer/ModelOption";
import { ModeOption, type Mode } from "@/composer/ModeOption";
import { useTune } from "./commands";

/** How the task works from its next step on. */
export function Tuning({ task }: { task: Task }) {
  const { mutate } = useTune(task.id);
  return (
    <div className="flex flex-wrap gap-0.5 px-1.5 pt-1">
      <ModeOption value={(task.mode ?? "normal") as Mode} onChange={(mode) => mutate({ mode })} />
      <ModelOption named value={task.model} onChange={(model) => mutate({ model })} />
      <EffortOption value={(task.effort ?? "default") as Effort} onChange={(effort) => mutate({ effort })} />
    </div>
  );
}
