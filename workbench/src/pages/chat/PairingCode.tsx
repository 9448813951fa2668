import { useState } from "react";
import type { Schemas } from "@/api/client";
import { dateTime } from "@/i18n/format";
import { Notice } from "@/ui";
import { Revealed } from "../parts";
import { t } from "./messages";
import { useChat } from "./overview";

/** Shows a code until an account has used it, and then which one that was. */
export function PairingCode({ code }: { code: Schemas["ChatCode"] }) {
  const accounts = useChat().data?.accounts ?? [];
  const [before] = useState(accounts);
  const fresh = accounts.find(({ id, paired }) => !before.some((known) => known.id === id && known.paired === paired));
  return (
    <div aria-live="polite">
      {fresh ? (
        <Notice tone="good">{t.pairedWith(fresh.name || fresh.id)}</Notice>
      ) : (
        <Revealed label={t.say} hint={t.sayHint(dateTime(code.expires))} value={code.say} />
      )}
    </div>
  );
}
