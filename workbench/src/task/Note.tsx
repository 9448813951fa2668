import {
  ArrowRightLeft,
  Ban,
  Bot,
  Check,
  CloudOff,
  FileCheck,
  GitBranch,
  GitFork,
  GitPullRequest,
  Hand,
  Import,
  Paperclip,
  Shrink,
  SlidersHorizontal,
  TriangleAlert,
  Undo2,
  Workflow,
  type LucideIcon,
} from "lucide-react";
import { t as composer } from "@/composer/messages";
import { lookUp } from "@/i18n";
import { revealed } from "@/i18n/format";
import { t } from "./messages";
import { looks, statusNames } from "./status";
import type { Entry, EventOf } from "./view";

type Noted = Exclude<Entry, { type: "step" | "created" | "said" | "asked" | "checked" }>;

function settings({ mode, model, effort, compact }: EventOf<"tuned">) {
  const parts = [
    mode && t.notes.set(composer.mode.label, lookUp(composer.mode.names, mode) ?? mode),
    model && t.notes.set(composer.model.label, model),
    effort && t.notes.set(composer.effort.label, lookUp(composer.effort.names, effort) ?? effort),
    compact && t.notes.compacting,
  ];
  return parts.filter(Boolean).join(" · ");
}

const screenOf = ({ surface }: { surface: string }) => lookUp(t.notes.screens, surface) ?? surface;

function describe(entry: Noted): [LucideIcon, string] | undefined {
  const { notes } = t;
  switch (entry.type) {
    case "requested":
      return [Hand, notes.requested(entry.rule)];
    case "decided":
      return [entry.approved ? Check : Ban, notes.decided(entry.approved, entry.by)];
    case "forbidden":
      return [Ban, notes.forbidden(entry.rule, entry.why)];
    case "stopped":
      return entry.state === "done" || entry.state === "needs-input" ? undefined : [looks[entry.state].icon, statusNames[entry.state]];
    case "orphaned":
      return [TriangleAlert, notes.orphaned];
    case "failed":
      return [
        TriangleAlert,
        entry.message?.startsWith(entry.model) ? entry.message : notes.failed(entry.model, entry.message ?? entry.fault),
      ];
    case "warned":
      return [TriangleAlert, entry.text];
    case "offline":
      return [CloudOff, notes.offline];
    case "compacted":
      return [Shrink, notes.compacted];
    case "rewound":
      return [Undo2, notes.rewound(entry.step) + (entry.effects ? `\n${notes.remains(entry.effects.join("; "))}` : "")];
    case "forked":
      return [GitFork, notes.forked(entry.step)];
    case "handed-off":
      return [ArrowRightLeft, notes.handedOff(entry.to)];
    case "invoked":
      return [Workflow, notes.invoked(entry.tool)];
    case "uploaded":
      return [Paperclip, notes.uploaded(entry.names?.join(", ") ?? "")];
    case "took-over":
      return [Hand, notes.tookOver(screenOf(entry), entry.by)];
    case "handed-back":
      return [Bot, entry.left ? notes.letGo(screenOf(entry)) : notes.handedBack(screenOf(entry), entry.profile)];
    case "tuned":
      return settings(entry) ? [SlidersHorizontal, settings(entry)] : undefined;
    case "pushing":
      return [GitBranch, notes.pushed(entry.commit.slice(0, 8), entry.branch)];
    case "pulled":
      return [GitBranch, notes.pulled(entry.branch)];
    case "published":
      return entry.number ? [GitPullRequest, notes.published(entry.number)] : undefined;
    case "delayed":
      return [CloudOff, notes.delayed(entry.reason)];
    case "imported":
      return [Import, notes.imported];
    case "applying":
      return entry.undo ? [Undo2, notes.unapplied] : [FileCheck, notes.applied(entry.steps?.length ?? 0)];
  }
}

/** One line about something that happened to the task. */
export function Note({ entry }: { entry: Noted }) {
  const [Icon, text] = describe(entry) ?? [];
  return (
    Icon && (
      <p className="flex gap-2 py-1 text-sm wrap-anywhere whitespace-pre-line text-faint">
        <Icon className="mt-0.75 size-3.5" /> {revealed(text ?? "")}
      </p>
    )
  );
}
