import { useEffect, useRef } from "react";
import { revealed } from "@/i18n/format";
import { t } from "./messages";
import { Outcome } from "./Outcome";
import type { Receipt } from "./stills";

const page = 200;

/** The receipts around the current one. */
export function ReceiptList({ receipts, current, onPick }: { receipts: Receipt[]; current: number; onPick: (index: number) => void }) {
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const { offsetTop, offsetHeight } = list.current!.querySelector<HTMLElement>("[aria-current=true]")!;
    const { scrollTop, clientHeight } = list.current!;
    list.current!.scrollTop = Math.max(Math.min(scrollTop, offsetTop), offsetTop + offsetHeight - clientHeight); // and nothing around it
  }, [current]);
  const first = Math.max(0, (Math.floor(current / page) - 1) * page);
  return (
    <ol ref={list} aria-label={t.replay.list} className="relative shrink-0 overflow-y-auto p-2 max-lg:border-t lg:w-80 lg:border-l">
      {receipts.slice(first, first + 3 * page).map(({ seq, summary, outcome }, i) => (
        <li key={seq}>
          <button
            type="button"
            aria-current={first + i === current}
            className="flex h-8 w-full items-center gap-2 rounded-md px-2 text-left text-sm text-muted -outline-offset-2 hover:bg-hover/60 aria-[current=true]:bg-hover aria-[current=true]:text-ink"
            onClick={() => onPick(first + i)}
          >
            <span className="min-w-4 shrink-0 text-right text-xs tabular-nums">{first + i + 1}</span>
            <span className="mr-auto truncate">{revealed(summary)}</span>
            {outcome !== "done" && <Outcome outcome={outcome} />}
          </button>
        </li>
      ))}
    </ol>
  );
}
