import clsx from "clsx";
import {
  BookOpen,
  Bot,
  Brain,
  FilePen,
  FilePlus,
  FileText,
  Globe,
  ListChecks,
  LoaderCircle,
  Monitor,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import { lookUp } from "@/i18n";
import { duration, revealed } from "@/i18n/format";
import { Code, Disclosure } from "@/ui";
import { outputOf, subjectOf, verbOf } from "./calls";
import { t } from "./messages";
import { spell, textOf } from "./spell";
import type { Call } from "./view";

const icons = {
  bash: <SquareTerminal />,
  process: <SquareTerminal />,
  read: <FileText />,
  write: <FilePlus />,
  edit: <FilePen />,
  search: <Search />,
  todo: <ListChecks />,
  skill: <BookOpen />,
  delegate: <Bot />,
  web_search: <Globe />,
  web_fetch: <Globe />,
  memory: <Brain />,
  browser: <Globe />,
  computer: <Monitor />,
};

export function CallRow({ call, active }: { call: Call; active: boolean }) {
  const { name, began, result } = call;
  const seconds = began && result ? (Date.parse(result.time) - Date.parse(began)) / 1000 : 0;
  const summary = (
    <>
      <span className="text-faint *:size-3.5">
        {active && began && !result ? (
          <LoaderCircle role="img" aria-label={t.working} className="animate-spin text-accent" />
        ) : (
          (lookUp(icons, call.action?.surface ?? name) ?? <Wrench />)
        )}
      </span>
      <span className="shrink-0 text-muted">{verbOf(call)}</span>
      <span className={clsx("truncate text-faint empty:hidden", name !== "delegate" && "font-mono text-xs")}>
        {revealed(subjectOf(call))}
      </span>
      {result?.failed && <span className="shrink-0 text-xs text-bad">{t.calls.failed}</span>}
      {seconds >= 2 && <span className="shrink-0 text-xs text-faint">{duration(seconds)}</span>}
    </>
  );
  return (
    <Disclosure summary={summary} className="-mx-1.5 h-7 rounded-md px-1.5">
      <CallBody call={call} />
    </Disclosure>
  );
}

function CallBody({ call }: { call: Call }) {
  const { name, args, result } = call;
  return (
    <div className="mt-1 mb-2 ml-5.5 flex flex-col gap-1">
      {name === "edit" ? (
        <Code>
          <del className="block text-bad no-underline">{revealed(textOf(args.old).replace(/^/gm, "- "))}</del>
          <ins className="block text-good no-underline">{revealed(textOf(args.new).replace(/^/gm, "+ "))}</ins>
        </Code>
      ) : (
        <Code>{revealed(spell(args))}</Code>
      )}
      {result && <Code className="text-muted">{outputOf(call) || t.calls.noOutput}</Code>}
    </div>
  );
}
