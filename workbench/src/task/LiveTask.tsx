import { Activity as Pulse, FileCheck, History, Info } from "lucide-react";
import { Tabs } from "radix-ui";
import { useEffect } from "react";
import { useSearchParams } from "wouter";
import { Evidence } from "@/evidence/Evidence";
import { markSeen } from "@/inbox/seen";
import { panels } from "@/panels";
import { Boundary } from "@/shell/Boundary";
import { Failure, Notice, useTitle } from "@/ui";
import { useMedia } from "@/ui/useMedia";
import { Activity } from "./Activity";
import { Details } from "./Details";
import { Dock } from "./Dock";
import { Earlier } from "./Earlier";
import { Header } from "./Header";
import { t } from "./messages";
import { Scroller } from "./Scroller";
import { firstLine } from "./status";
import { Timeline } from "./Timeline";
import { useView } from "./useView";
import type { View } from "./view";

export function LiveTask({ base, initial, shared }: { base: string; initial: View; shared: boolean }) {
  const { view, lost, loadEarlier } = useView(base, initial);
  const { task } = view;
  const readOnly = shared || !!task.parent; // a subagent takes its orders from its parent
  const wide = useMedia("(min-width: 75rem)");
  const [params, setParams] = useSearchParams();
  useTitle(firstLine(task.prompt));
  useEffect(() => markSeen(task), [task]);

  if (lost?.final) return <Failure error={lost.error} onRetry={() => location.reload()} />;

  const ended = task.state === "done" || task.pending?.some(({ kind }) => kind === "sign-off");
  const hasResult = ended || task.receipt || task.unapplied || task.applied?.length;
  const earlier = view.first > 1 && <Earlier load={loadEarlier} />;
  const unpin = () => setParams({}, { replace: true });
  const details = <Details task={task} linked={!shared} />;
  const own = [
    { id: "result", icon: FileCheck, body: hasResult && <Evidence task={task} base={base} revision={view.revision} readOnly={readOnly} /> },
    { id: "activity", icon: Pulse, body: <Activity view={view} earlier={earlier} /> },
    { id: "timeline", icon: History, body: <Timeline view={view} earlier={earlier} readOnly={readOnly} onRewound={unpin} /> },
    { id: "details", icon: Info, body: !wide && details },
  ] as const;
  const tabProps = { task, entries: view.entries, readOnly, shared };
  const tabs = [
    ...own
      .filter(({ body }) => body)
      .map(({ id, icon, body }) => ({
        id,
        icon,
        label: t.tabs[id],
        body: (
          <Scroller label={t.tabs[id]} fromEnd={id === "activity"}>
            {body}
          </Scroller>
        ),
      })),
    ...panels
      .filter(({ shown }) => shown?.(tabProps) ?? true)
      .map(({ component: Panel, ...panel }) => ({ ...panel, body: <Panel {...tabProps} /> })),
  ];
  // Until a person picks a tab, the page shows the work while it goes on, and then the evidence.
  const current = tabs.find(({ id }) => id === params.get("tab"))?.id ?? (ended ? "result" : "activity");

  return (
    <Tabs.Root value={current} onValueChange={(tab) => setParams({ tab }, { replace: true })} className="flex min-h-0 flex-1 flex-col">
      <Header task={task} readOnly={readOnly} shared={shared} />
      <Tabs.List aria-label={t.views} className="flex shrink-0 gap-1 overflow-x-auto border-b px-2 sm:px-3">
        {tabs.map(({ id, icon: Icon, label }) => (
          <Tabs.Trigger
            key={id}
            value={id}
            className="flex h-9 shrink-0 items-center gap-1.5 border-b-2 border-[transparent] px-2 text-sm font-medium text-faint -outline-offset-2 hover:text-ink aria-selected:border-ink aria-selected:text-ink"
          >
            <Icon className="size-3.5 max-sm:hidden" /> {label}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <div role="status">
        {lost && (
          <Notice tone="warn" className="m-2">
            {t.reconnecting}
          </Notice>
        )}
      </div>
      <div className="flex min-h-0 flex-1">
        <div className="flex min-w-0 flex-1 flex-col">
          {tabs.map(({ id, label, body }) => (
            <Tabs.Content
              key={id}
              value={id}
              forceMount={panels.some((panel) => panel.id === id && panel.kept) || undefined}
              hidden={id !== current}
              tabIndex={-1}
              className="flex min-h-0 flex-1 flex-col outline-none"
            >
              <h2 className="sr-only">{label}</h2>
              <Boundary>{body}</Boundary>
            </Tabs.Content>
          ))}
          <Dock view={view} readOnly={readOnly} steering={["result", "activity"].includes(current)} onSent={unpin} />
        </div>
        {wide && !panels.some(({ id }) => id === current) && (
          <section
            aria-label={t.tabs.details}
            tabIndex={0}
            className="relative w-68 shrink-0 overflow-y-auto border-l p-4 -outline-offset-2"
          >
            {details}
          </section>
        )}
      </div>
    </Tabs.Root>
  );
}
