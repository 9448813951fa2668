import { lookUp } from "@/i18n";
import { dateTime, revealed } from "@/i18n/format";
import { Badge, Notice } from "@/ui";
import { t as messages } from "./messages";
import { Outcome } from "./Outcome";
import { Screenshot } from "./Screenshot";
import type { Receipt, Still } from "./stills";

const t = messages.replay;

const percent = (n: number) => `${n * 100}%`;

export function StillView({ id, still: { receipt, moment, picture } }: { id: string; still: Still }) {
  const { summary, outcome, why, outside, time } = receipt;
  const meaning = lookUp(t.meanings, outcome);
  return (
    <div className="flex flex-col gap-2 text-sm">
      <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <span className="line-clamp-3 font-medium wrap-anywhere">{revealed(summary)}</span>
        <Outcome outcome={outcome} />
        {outside && <Badge>{t.outside}</Badge>}
      </p>
      <figure className="flex flex-col items-start gap-1.5">
        {picture && (
          <div className="relative overflow-clip rounded-lg border border-line-strong">
            <Screenshot id={id} picture={picture} alt={messages.picture.title} className="max-h-[60dvh]" />
            {moment === "target" && <Mark receipt={receipt} />}
          </div>
        )}
        <figcaption className="text-xs text-faint">
          {t.moments[moment]} · {dateTime(time)}
        </figcaption>
      </figure>
      {meaning && <Notice tone="warn">{revealed([meaning, why].filter(Boolean).join(": "))}</Notice>}
    </div>
  );
}

function Mark({ receipt: { box, point } }: { receipt: Receipt }) {
  const { x, y, w, h } = box ?? { x: 0, y: 0, ...point, w: 0, h: 0 };
  return (
    <span
      role="img"
      aria-label={t.mark}
      style={{ left: percent(x), top: percent(y), width: percent(w), height: percent(h) }}
      className="absolute -m-1.5 box-content rounded-md border-3 border-mark p-0.75 ring-2 ring-surface"
    />
  );
}
