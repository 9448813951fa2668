import { GitPullRequest } from "lucide-react";
import type { Task } from "@/api/client";
import { buttonClass } from "@/ui";
import { t } from "./messages";

export function PullRequest({ task }: { task: Task }) {
  const { pull_request: address = "", number = 0 } = task.upstream ?? {};
  if (!/^https?:\/\//.test(address)) return null; // an imported task may say anything
  return (
    <a
      href={address}
      target="_blank"
      rel="noreferrer"
      aria-label={t.pullRequest(number)}
      title={address}
      className={buttonClass({ size: "sm" })}
    >
      <GitPullRequest /> #{number}
    </a>
  );
}
