import { Link, useSearchParams } from "wouter";
import { lookUp } from "@/i18n";
import { buttonClass } from "@/ui";
import { t } from "./messages";

/** Leads from the model's request for a takeover to its screen. */
export function OpenScreen({ id, surface }: { id: string; surface: string }) {
  const [params] = useSearchParams();
  if (params.get("tab") === surface) return null;
  return (
    <Link href={`/tasks/${id}?tab=${surface}`} className={buttonClass({ variant: "primary" })}>
      {lookUp(t.open, surface)}
    </Link>
  );
}
