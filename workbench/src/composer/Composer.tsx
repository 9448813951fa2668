import { useState } from "react";
import { useLocation } from "wouter";
import { api, call } from "@/api/client";
import { useStored } from "@/ui/useStored";
import { termsOf, type Budget } from "./budget";
import { BudgetOption } from "./BudgetOption";
import { goalOf, type Checks } from "./checks";
import { ChecksOption } from "./ChecksOption";
import { EffortOption, type Effort } from "./EffortOption";
import { t } from "./messages";
import { ModelOption } from "./ModelOption";
import { ModeOption, type Mode } from "./ModeOption";
import { PlaceOption, type Place } from "./PlaceOption";
import { ProfileOption } from "./ProfileOption";
import { PromptBox, type Prompt } from "./PromptBox";
import { TrustNotice } from "./TrustNotice";

export function Composer() {
  const [, navigate] = useLocation();
  const [place, setPlace] = useStored<Place>(localStorage, "place", { kind: "none", folder: "", repository: "" });
  const [model, setModel] = useStored(localStorage, "model", "");
  const [checks, setChecks] = useStored<Checks>(sessionStorage, "checks", {});
  const [budget, setBudget] = useStored<Budget>(sessionStorage, "budget", {});
  const [effort, setEffort] = useStored<Effort>(localStorage, "effort", "default");
  // These two give a task more reach, so they are chosen for each one.
  const [mode, setMode] = useStored<Mode>(sessionStorage, "mode", "normal");
  const [profile, setProfile] = useStored(sessionStorage, "profile", "");
  const [edits, setEdits] = useState(0);
  const dir = place.kind === "folder" ? place.folder : undefined;

  const edited =
    <T,>(set: (value: T) => void) =>
    (value: T) => {
      set(value);
      setEdits(edits + 1);
    };

  async function start({ text, uploads, key }: Prompt) {
    const repository = place.kind === "repository" ? place.repository : undefined;
    const manner = {
      model: model || undefined,
      mode: mode === "normal" ? undefined : mode,
      effort: effort === "default" ? undefined : effort,
      profile: profile || undefined,
    };
    const task = await call(
      api.POST("/tasks", {
        // If an answer is lost and the same request is sent again, there is still just one task.
        params: { header: { "Idempotency-Key": `${key}-${edits}` } },
        body: { prompt: text, uploads, dir, repository, ...manner, ...goalOf(checks), ...termsOf(budget) },
      }),
    );
    setChecks({});
    setMode("normal");
    setProfile("");
    navigate(`/tasks/${task.id}`);
  }

  return (
    <div className="flex flex-col gap-2">
      <PromptBox draft="new" label={t.prompt} placeholder={t.placeholder} action={t.start} onSend={start}>
        <PlaceOption value={place} onChange={edited(setPlace)} />
        <ModeOption value={mode} onChange={edited(setMode)} />
        <ModelOption value={model} onChange={edited(setModel)} />
        <EffortOption value={effort} onChange={edited(setEffort)} />
        <ChecksOption dir={dir} value={checks} onChange={edited(setChecks)} />
        <BudgetOption value={budget} onChange={edited(setBudget)} />
        <ProfileOption value={profile} onChange={edited(setProfile)} />
      </PromptBox>
      {dir && <TrustNotice dir={dir} />}
    </div>
  );
}
