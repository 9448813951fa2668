import { Pause, Play, StepBack, StepForward } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from "@/ui";
import { t as messages } from "./messages";
import { ReceiptList } from "./ReceiptList";
import type { Receipt, Still } from "./stills";
import { StillView } from "./StillView";

const t = messages.replay;

/** How long each still is shown, in milliseconds. */
const beat = 1200;

export function Player({ id, receipts, stills }: { id: string; receipts: Receipt[]; stills: Still[] }) {
  const [position, setPosition] = useState(0);
  const [playing, setPlaying] = useState(false);
  const last = stills.length - 1;
  const at = Math.min(position, last);
  const still = stills[at]!;
  if (playing && at === last) setPlaying(false);

  useEffect(() => {
    if (!playing) return;
    const timer = setInterval(() => setPosition((position) => position + 1), beat);
    return () => clearInterval(timer);
  }, [playing]);

  function show(to: number) {
    setPlaying(false);
    setPosition(Math.max(0, Math.min(to, last)));
  }
  function toggle() {
    if (at === last) setPosition(0);
    setPlaying(!playing);
  }

  const place = t.of(still.index + 1, receipts.length);
  return (
    <div className="flex min-h-0 flex-1 max-lg:flex-col max-lg:overflow-y-auto">
      <div className="relative flex min-w-0 flex-col gap-2 p-3 sm:px-4 lg:flex-1 lg:overflow-y-auto">
        <div className="flex items-center gap-1">
          <IconButton icon={StepBack} label={t.previous} onClick={() => show(at - 1)} />
          <IconButton variant="primary" icon={playing ? Pause : Play} label={playing ? t.pause : t.play} onClick={toggle} />
          <IconButton icon={StepForward} label={t.next} onClick={() => show(at + 1)} />
          <input
            type="range"
            aria-label={t.position}
            aria-valuetext={place}
            max={last}
            value={at}
            className="mx-2 min-w-0 flex-1 accent-ink"
            onChange={({ target }) => show(target.valueAsNumber)}
          />
          <span className="shrink-0 text-xs text-faint tabular-nums">{place}</span>
        </div>
        <section aria-label={place} aria-live={playing ? "off" : "polite"}>
          <StillView id={id} still={still} />
        </section>
      </div>
      <ReceiptList receipts={receipts} current={still.index} onPick={(picked) => show(stills.findIndex(({ index }) => index === picked))} />
    </div>
  );
}
