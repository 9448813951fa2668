import { Fragment } from "react";
import type { Schemas } from "@/api/client";
import { revealed } from "@/i18n/format";
import { t } from "./messages";

const list = (items: string[] | null) => (items ? items.join(", ") || t.nothing : t.undeclared);

export function Needs({ needs: { tools, commands, hosts, setup, setup_hosts, check } }: { needs: Schemas["SkillNeeds"] }) {
  const lines = {
    tools: list(tools),
    commands: commands?.join(", "),
    hosts: list(hosts),
    setup,
    setup_hosts: setup_hosts?.join(", "),
    check,
  };
  return (
    <dl
      aria-label={t.declares}
      className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1 rounded-lg border bg-sunken px-3 py-2 text-xs leading-5"
    >
      {Object.entries(lines).map(
        ([name, text]) =>
          text && (
            <Fragment key={name}>
              <dt className="whitespace-nowrap text-faint">{t.needs[name as keyof typeof lines]}</dt>
              <dd className="font-mono wrap-anywhere">{revealed(text)}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}
