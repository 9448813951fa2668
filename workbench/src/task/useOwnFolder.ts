import type { Task } from "@/api/client";
import { useIdentity } from "@/pages/parts/data";

/** Whether the server has made a task's folder, which then holds none of the user's files and goes with the task. */
export function useOwnFolder({ project }: Task) {
  return project.replace(/[\\/][^\\/]+$/, "") === useIdentity().own_folders;
}
