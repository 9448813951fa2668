import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { Hand, MessageCircleQuestionMark } from "lucide-react";
import type { MouseEvent } from "react";
import { api, byID, call, type Schemas } from "@/api/client";
import { lookUp } from "@/i18n";
import { revealed } from "@/i18n/format";
import { OpenScreen } from "@/screen/OpenScreen";
import { TargetPicture } from "@/screen/TargetPicture";
import { Button, Code } from "@/ui";
import { t as messages } from "./messages";
import { spellDetail } from "./spell";

const t = messages.requests;

type Request = Schemas["Pending"];
type Answer = Schemas["Decision"]["answer"];

/** The answers that a request takes, the usual one first. */
function answersTo({ kind, act }: Request): Partial<Record<Answer, string>> {
  if (kind === "question") return {};
  if (!act) return { once: kind === "sign-off" ? t.signOff : t.accept, no: t.decline };
  return { ...(!act.lasting && { once: t.once }), task: t.task, always: t.always, no: t.deny };
}

/** The next request appears in the same place, where the second half of a double click would answer it unread. */
const ignoreRepeat = (click: MouseEvent) => click.detail > 1 && click.stopPropagation();

export function RequestCard({ id, request, readOnly }: { id: string; request: Request; readOnly: boolean }) {
  const { kind, act, picture, screen, options = [] } = request;
  const decide = useMutation({
    mutationFn: (answer: Answer) => call(api.POST("/tasks/{id}/decide", { ...byID(id), body: { request: request.id, answer } })),
  });
  const say = useMutation({ mutationFn: (text: string) => call(api.POST("/tasks/{id}/send", { ...byID(id), body: { text } })) });
  const answered = [decide, say].some(({ isPending, isSuccess }) => isPending || isSuccess);
  const title = screen ? t.titles.takeover : (lookUp(t.titles, kind) ?? t.titles.carry);
  // The detail is shown word for word below, so the summary need not end with it.
  const summary =
    act?.detail && request.summary.endsWith(` with ${act.detail}`)
      ? request.summary.slice(0, -` with ${act.detail}`.length)
      : request.summary;

  return (
    <div
      role="group"
      aria-label={title}
      // Under its screen a request for a takeover has no link, and gives way when there is little room.
      className={clsx("flex flex-col gap-2 rounded-xl border border-warn/30 bg-warn-soft p-3.5", screen && "short:not-has-[a]:hidden")}
    >
      <p className="flex items-center gap-1.5 text-xs font-semibold text-warn">
        {kind === "question" && !screen ? <MessageCircleQuestionMark className="size-3.5" /> : <Hand className="size-3.5" />} {title}
      </p>
      <div className="flex gap-x-4 gap-y-2 max-sm:flex-col">
        <div className="flex min-w-0 flex-1 flex-col gap-2">
          <p className="font-medium wrap-anywhere whitespace-pre-line">{kind === "sign-off" ? t.signOffWhat : revealed(summary)}</p>
          {/* The summary of an action that has a picture says all that its detail does. */}
          {act?.detail && !picture && <Code className="max-h-40 bg-surface">{revealed(spellDetail(act.detail))}</Code>}
        </div>
        {picture && <TargetPicture id={id} picture={picture} />}
      </div>
      {!readOnly && (
        <fieldset
          disabled={answered}
          onClickCapture={ignoreRepeat}
          className="mt-0.5 flex min-w-0 flex-wrap items-center gap-2 empty:hidden"
        >
          {Object.entries(answersTo(request)).map(([answer, label], i) => (
            <Button key={answer} variant={i === 0 ? "primary" : "secondary"} onClick={() => decide.mutate(answer as Answer)}>
              {label}
            </Button>
          ))}
          {screen && <OpenScreen id={id} surface={screen} />}
          {options.map((option, i) => (
            <Button
              key={i}
              className="h-auto min-h-8 max-w-full py-1 text-left wrap-anywhere whitespace-normal!"
              onClick={() => say.mutate(option)}
            >
              {option}
            </Button>
          ))}
          {act && <p className="text-xs wrap-anywhere text-muted sm:ml-auto">{t.reach(revealed(act.rule))}</p>}
        </fieldset>
      )}
    </div>
  );
}
