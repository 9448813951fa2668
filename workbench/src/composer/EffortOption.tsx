import { Brain } from "lucide-react";
import type { Schemas } from "@/api/client";
import { Choice, type Chosen } from "./Choice";
import { t } from "./messages";

export type Effort = NonNullable<Schemas["Tuning"]["effort"]>;

export function EffortOption(chosen: Chosen<Effort>) {
  const { label, names } = t.effort;
  return (
    <Choice icon={Brain} label={label} summary={chosen.value === "default" ? label : names[chosen.value]} options={names} {...chosen} />
  );
}
