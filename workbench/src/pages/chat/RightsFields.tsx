import type { Schemas } from "@/api/client";
import { Checkbox } from "@/ui";
import { Text, words } from "../parts";
import { t } from "./messages";

export function RightsFields({ approve, project }: Schemas["ChatRights"]) {
  return (
    <>
      <Text name="project" label={t.project} hint={t.projectHint} placeholder={words.optional} defaultValue={project} />
      <Checkbox name="approve" label={t.approve} defaultChecked={approve} />
    </>
  );
}
