import { Pencil } from "lucide-react";
import { api, call, type Schemas } from "@/api/client";
import { dateTime } from "@/i18n/format";
import { Badge } from "@/ui";
import { Ask, Remove, Row, words, type Values } from "../parts";
import { t } from "./messages";
import { serviceName } from "./overview";
import { RightsFields } from "./RightsFields";

export function AccountRow({ account }: { account: Schemas["ChatPairing"] }) {
  const [params, name] = [{ path: { account: account.id } }, account.name || account.id];
  const save = (v: Values) =>
    call(api.PATCH("/chat/accounts/{account}", { params, body: { approve: v.has("approve"), project: v.text("project") } }));
  return (
    <Row
      title={name}
      badges={<Badge tone={account.approve ? "accent" : "neutral"}>{account.approve ? t.approves : t.talks}</Badge>}
      facts={[serviceName(account.service), account.project, t.paired(dateTime(account.paired))]}
      actions={
        <>
          <Ask icon={Pencil} label={words.edit} subject={name} action={words.save} submit={save}>
            <RightsFields {...account} />
          </Ask>
          <Remove
            label={t.unpair}
            subject={name}
            description={t.unpairing}
            submit={() => call(api.DELETE("/chat/accounts/{account}", { params }))}
          />
        </>
      }
    />
  );
}
