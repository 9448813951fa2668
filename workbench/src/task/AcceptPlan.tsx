import { useMutation } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import { api, byID, call } from "@/api/client";
import type { Mode } from "@/composer/ModeOption";
import { Button } from "@/ui";
import { t as messages } from "./messages";

const t = messages.plan;

export function AcceptPlan({ id }: { id: string }) {
  const accept = useMutation({
    async mutationFn(mode: Mode) {
      await call(api.POST("/tasks/{id}/tune", { ...byID(id), body: { mode } }));
      await call(api.POST("/tasks/{id}/send", { ...byID(id), body: { text: t.goAhead } }));
    },
  });
  return (
    <div role="group" aria-label={t.title} className="flex flex-col gap-2 rounded-xl border border-accent/30 bg-accent-soft p-3.5">
      <p className="flex items-center gap-1.5 text-xs font-semibold text-accent">
        <Lightbulb className="size-3.5" /> {t.title}
      </p>
      <p className="font-medium">{t.what}</p>
      <fieldset disabled={accept.isPending || accept.isSuccess} className="mt-0.5 flex min-w-0 flex-wrap gap-2">
        <Button variant="primary" onClick={() => accept.mutate("normal")}>
          {t.accept}
        </Button>
        <Button onClick={() => accept.mutate("live")}>{t.acceptLive}</Button>
      </fieldset>
    </div>
  );
}
