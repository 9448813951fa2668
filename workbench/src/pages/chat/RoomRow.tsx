import { Pencil } from "lucide-react";
import { api, call, type Schemas } from "@/api/client";
import { Badge, Checkbox } from "@/ui";
import { Ask, Row, Text, useIdentity, words, type Values } from "../parts";
import { t } from "./messages";

export function RoomRow({ room: { id, project, open, approvers } }: { room: Schemas["ChatRoom"] }) {
  const save = (v: Values) =>
    call(
      api.PUT("/chat/rooms/{room}", {
        params: { path: { room: id } },
        body: { project: v.optional("project"), open: v.has("open"), approvers },
      }),
    );
  const editing = useIdentity().scopes.includes("admin") && (
    <Ask icon={Pencil} label={words.edit} subject={id} action={words.save} submit={save}>
      <Text name="project" label={t.project} hint={t.projectHint} placeholder={words.optional} defaultValue={project} />
      <Checkbox name="open" label={t.open} defaultChecked={open} />
    </Ask>
  );
  return (
    <Row
      title={id}
      badges={open && <Badge>{t.isOpen}</Badge>}
      facts={[project, !!approvers?.length && t.approvers(approvers.length)]}
      actions={editing}
    />
  );
}
