import { Plus } from "lucide-react";
import { api, call } from "@/api/client";
import { Page, toast } from "@/ui";
import { Ask, byName, List, Remove, Row, Text, useRead, words, type Values } from "../parts";
import { useProviders } from "../models/providers";
import { SkillRow } from "../skills/SkillRow";
import { SourceFields } from "../skills/SourceFields";
import { t as admin } from "./messages";

const t = admin.shared;

const shareKey = (v: Values) => call(api.PUT("/admin/keys/{name}", { ...byName(v.text("name")), body: { value: v.text("value") } }));
const shareSkills = (v: Values) => call(api.POST("/admin/skills", { body: { source: v.text("source"), names: v.words("names") } }));

export default function SharedPage() {
  const keys = useRead(["shared-keys"], () => call(api.GET("/admin/keys")));
  const skills = useRead(["shared-skills"], () => call(api.GET("/admin/skills")));
  const variables = new Set(useProviders().data?.providers.flatMap(({ key_variable }) => key_variable ?? []));
  const addingKey = (
    <Ask icon={Plus} label={t.addKey} action={t.share} submit={shareKey}>
      <Text required name="name" list="variables" label={words.name} hint={t.variable} placeholder="ANTHROPIC_API_KEY" />
      <datalist id="variables">
        {[...variables].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Text required name="value" type="password" label={t.value} hint={t.anyWord} />
    </Ask>
  );
  const addingSkills = (
    <Ask
      icon={Plus}
      label={t.addSkills}
      action={t.share}
      submit={shareSkills}
      onDone={({ warnings }) => warnings?.forEach((text) => toast(text))}
    >
      <SourceFields required />
    </Ask>
  );
  const remove = (kind: "keys" | "skills", name: string) => (
    <Remove
      subject={name}
      description={kind === "keys" ? t.keyRemoval : t.skillRemoval}
      submit={() => call(api.DELETE(`/admin/${kind}/{name}`, byName(name)))}
    />
  );
  return (
    <Page title={words.shared} description={t.about}>
      <List title={t.keys} actions={addingKey} query={keys} empty={t.noKeys}>
        {({ keys }) => keys.map(({ name }) => <Row key={name} title={<code>{name}</code>} actions={remove("keys", name)} />)}
      </List>
      <List title={t.skills} actions={addingSkills} query={skills} empty={t.noSkills}>
        {({ skills }) => skills.map((skill) => <SkillRow key={skill.name} skill={skill} actions={remove("skills", skill.name)} />)}
      </List>
    </Page>
  );
}
