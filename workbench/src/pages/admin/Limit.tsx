import { useState } from "react";
import { Checkbox } from "@/ui";
import { Text } from "../parts";
import { t } from "./messages";

export const examples = {
  sandboxes: "docker",
  models: "anthropic/*",
  hosts: "*.example.org",
  skills: "built-in/*",
  mcp: "https://mcp.example.org/*",
  only: "domain:*.example.org",
};

export type Kind = keyof typeof examples;

/** One kind of thing that a policy limits. Without a limit it has no field. */
export function Limit({ kind, now }: { kind: Kind; now?: string[] | null }) {
  const [limited, setLimited] = useState(!!now);
  return (
    <div className="flex flex-col gap-3 border-b pb-4">
      <Checkbox label={t.policy.limit[kind]} checked={limited} onChange={({ target }) => setLimited(target.checked)} />
      {limited && (
        <div className="pl-6">
          <Text
            name={kind}
            rows={2}
            label={t.policy.allowed[kind]}
            hint={t.policy[kind === "only" ? "onlyHint" : "hint"](examples[kind])}
            defaultValue={now?.join("\n")}
          />
        </div>
      )}
    </div>
  );
}
