import { ChevronDown, Download, GitBranch, GitCommitHorizontal } from "lucide-react";
import { useState } from "react";
import { download, type Schemas, type Task } from "@/api/client";
import { useOwnFolder } from "@/task/useOwnFolder";
import { Button, Confirm, Field, IconButton, Input, Menu, MenuItem } from "@/ui";
import { t } from "./messages";
import type { useApply } from "./useApply";

export function ApplyButton({ task, apply }: { task: Task; apply: ReturnType<typeof useApply> }) {
  const [commit, setCommit] = useState<Schemas["ApplyOptions"]>();
  const running = task.state === "running";
  const savePatch = () => download(`/tasks/${task.id}/diff`, `${task.id}.patch`);
  const nowhereToApply = useOwnFolder(task);
  if (nowhereToApply)
    return (
      <Button variant="primary" size="sm" icon={Download} className="-mr-2" onClick={savePatch}>
        {t.patch}
      </Button>
    );
  return (
    <div className="-mr-2 flex gap-1">
      <Button variant="primary" size="sm" className="px-3" disabled={running} busy={apply.isPending} onClick={() => apply.mutate({})}>
        {t.apply}
      </Button>
      <Menu trigger={<IconButton size="sm" icon={ChevronDown} label={t.moreWays} />}>
        <MenuItem icon={GitCommitHorizontal} disabled={running} onSelect={() => setCommit({ commit: true })}>
          {t.commit}
        </MenuItem>
        <MenuItem icon={GitBranch} disabled={running} onSelect={() => setCommit({ branch: `belay/${task.id}` })}>
          {t.branch}
        </MenuItem>
        <MenuItem icon={Download} onSelect={savePatch}>
          {t.patch}
        </MenuItem>
      </Menu>
      {commit && (
        <Confirm
          title={commit.commit ? t.commit : t.branch}
          description={!commit.commit && t.branchWhat}
          action={commit.commit ? t.commit : t.branch}
          onClose={() => setCommit(undefined)}
          onConfirm={() => {
            apply.mutate(commit);
            setCommit(undefined);
          }}
        >
          {!commit.commit && (
            <Field label={t.branchName}>
              <Input required value={commit.branch} onChange={({ target }) => setCommit({ ...commit, branch: target.value })} />
            </Field>
          )}
          <Field label={t.message} hint={t.messageHint}>
            <Input value={commit.message ?? ""} onChange={({ target }) => setCommit({ ...commit, message: target.value })} />
          </Field>
        </Confirm>
      )}
    </div>
  );
}
