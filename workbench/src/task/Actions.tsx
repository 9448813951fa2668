import { useMutation } from "@tanstack/react-query";
import { CircleSlash, Download, Ellipsis, GitFork, Pause, Trash } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, call, download, type Task } from "@/api/client";
import { Button, Confirm, IconButton, Menu, MenuItem, MenuSeparator, Notice } from "@/ui";
import { useCommand, useFork } from "./commands";
import { t } from "./messages";

const latestStep = -1;

export function Actions({ task: { id, state, unapplied } }: { task: Task }) {
  const [, navigate] = useLocation();
  const [removing, setRemoving] = useState(false);
  const pause = useCommand(id, "pause");
  const cancel = useCommand(id, "cancel");
  const fork = useFork(id);
  const remove = useMutation({
    mutationFn: () => call(api.DELETE("/tasks/{id}", { params: { path: { id }, query: { force: unapplied } } })),
    onSuccess: () => navigate("/"),
  });
  return (
    <>
      {state === "running" && (
        <Button size="sm" icon={Pause} busy={pause.isPending} onClick={() => pause.mutate()}>
          {t.actions.pause}
        </Button>
      )}
      <Menu trigger={<IconButton size="sm" icon={Ellipsis} label={t.actions.more} />}>
        <MenuItem icon={GitFork} onSelect={() => fork.mutate(latestStep)}>
          {t.actions.fork}
        </MenuItem>
        <MenuItem icon={Download} onSelect={() => download(`/export?tasks=${id}`, `${id}.tar.gz`)}>
          {t.actions.export}
        </MenuItem>
        <MenuItem icon={CircleSlash} disabled={state === "done" || state === "cancelled"} onSelect={() => cancel.mutate()}>
          {t.actions.cancel}
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash} danger disabled={state === "running"} onSelect={() => setRemoving(true)}>
          {t.actions.remove}
        </MenuItem>
      </Menu>
      {removing && (
        <Confirm
          title={t.actions.removeTitle}
          description={t.actions.removeWhat}
          action={t.actions.remove}
          danger
          busy={remove.isPending}
          onConfirm={() => remove.mutate()}
          onClose={() => setRemoving(false)}
        >
          {unapplied && <Notice tone="warn">{t.actions.removeUnapplied}</Notice>}
        </Confirm>
      )}
    </>
  );
}
