import { FileCheck, Lightbulb, Zap } from "lucide-react";
import type { Schemas } from "@/api/client";
import { Choice, type Chosen } from "./Choice";
import { t } from "./messages";

export type Mode = NonNullable<Schemas["Tuning"]["mode"]>;

const icons = { normal: FileCheck, plan: Lightbulb, live: Zap };

export function ModeOption(chosen: Chosen<Mode>) {
  const { label, names, options } = t.mode;
  return <Choice icon={icons[chosen.value]} label={label} summary={names[chosen.value]} options={options} {...chosen} />;
}
