import { Bot, Hand, Keyboard, MonitorOff } from "lucide-react";
import { useId, useRef, useState } from "react";
import { revealed } from "@/i18n/format";
import type { TabProps } from "@/panels";
import { takeoverOf } from "@/task/view";
import { Badge, Button, Empty, Notice, Spinner } from "@/ui";
import { useMedia } from "@/ui/useMedia";
import { KeepDialog } from "./KeepDialog";
import { t as messages, type Surface } from "./messages";
import { Stage } from "./Stage";
import { useScreen } from "./useScreen";

const t = messages.live;

export const Browser = (props: TabProps) => <LiveScreen {...props} surface="browser" />;
export const Desktop = (props: TabProps) => <LiveScreen {...props} surface="computer" />;

function LiveScreen({ task, entries, surface }: TabProps & { surface: Surface }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const { live, title = "", control, busy, error, lost, send, ask } = useScreen(task.id, surface, canvas);
  const [keeping, setKeeping] = useState(false);
  const byTouch = useMedia("(pointer: coarse)");
  const hint = useId();
  if (keeping && !control) setKeeping(false);

  const wanted = task.pending?.some(({ screen }) => screen === surface);
  const other = !busy && takeoverOf(entries, surface);
  const who = control ? t.you : other ? t.other(other.by) : wanted ? t.wanted : t.agent;
  const tone = control ? "accent" : other || wanted ? "warn" : "neutral";
  return (
    <>
      {(live || control) && (
        <div className="flex shrink-0 flex-wrap items-center gap-2 px-2 pt-2 sm:px-4">
          <Badge role="status" aria-label={t.control} tone={tone}>
            {tone === "neutral" ? <Bot /> : <Hand />} {who}
          </Badge>
          <p title={title} className="min-w-0 flex-1 basis-32 truncate font-mono text-xs text-muted">
            {revealed(title)}
          </p>
          <div className="flex flex-wrap gap-2 max-sm:w-full max-sm:justify-end">
            {control && surface === "browser" && (
              <Button size="sm" disabled={busy} onClick={() => setKeeping(true)}>
                {messages.keep.open}
              </Button>
            )}
            <Button
              size="sm"
              variant={control || wanted ? "primary" : "secondary"}
              busy={busy}
              onClick={() => ask({ control: control ? "give" : "take" })}
            >
              {control ? t.give : t.take}
            </Button>
            {/* Shift+Tab lands on the last button, where a key that was meant for the screen must do no harm. */}
            {control && (
              <Button size="sm" icon={Keyboard} onClick={() => field.current?.focus()}>
                {t.type}
              </Button>
            )}
          </div>
        </div>
      )}
      {(lost ?? error) && !keeping && (
        <Notice tone="bad" className="mx-2 mt-2 sm:mx-4">
          {lost ?? error}
        </Notice>
      )}
      <Stage canvas={canvas} field={field} hidden={!live} byTouch={byTouch} send={control ? send : undefined} describedBy={hint} />
      {live ? (
        <p id={hint} className="shrink-0 px-4 pb-2 text-center text-xs text-faint short:hidden">
          {!control ? t.watching : byTouch ? t.byTouch : t.byKeys}
        </p>
      ) : live === undefined ? (
        <Spinner />
      ) : (
        <Empty icon={MonitorOff} title={t.dark}>
          {t.darkWhy}
        </Empty>
      )}
      {keeping && (
        <KeepDialog busy={busy} error={error} onKeep={(keep) => ask({ control: "give", keep })} onClose={() => setKeeping(false)} />
      )}
    </>
  );
}
