import { Plus } from "lucide-react";
import { api, call } from "@/api/client";
import { Ask, type Values } from "../parts";
import { t } from "./messages";
import { PairingCode } from "./PairingCode";
import { RightsFields } from "./RightsFields";

const create = (v: Values) => call(api.POST("/chat/codes", { body: { approve: v.has("approve"), project: v.optional("project") } }));

export function Pair() {
  return (
    <Ask icon={Plus} label={t.pair} action={t.getCode} submit={create} outcome={(code) => <PairingCode code={code} />}>
      <RightsFields />
    </Ask>
  );
}
