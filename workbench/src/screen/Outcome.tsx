import { lookUp } from "@/i18n";
import { Badge, type Tone } from "@/ui";
import { t } from "./messages";

const tones: Record<string, Tone> = { running: "accent", done: "good", refused: "bad", unknown: "warn" };

export function Outcome({ outcome }: { outcome: string }) {
  return <Badge tone={lookUp(tones, outcome)}>{lookUp(t.replay.outcomes, outcome) ?? outcome}</Badge>;
}
