import { AppWindow, Clapperboard, FolderTree, Globe, Monitor, Package, SquareTerminal, type LucideIcon } from "lucide-react";
import { lazy, type ComponentType } from "react";
import type { Task } from "@/api/client";
import { t as screen, type Surface } from "@/screen/messages";
import type { Entry } from "@/task/view";
import { t } from "./messages";
import { OutputsCard } from "./OutputsCard";
import { PreviewCard } from "./PreviewCard";
import { TerminalPanel } from "./TerminalPanel";

export interface PanelProps {
  /** Kept up to date by the task's stream. */
  task: Task;
  readOnly: boolean;
}

export interface TabProps extends PanelProps {
  entries: Entry[];
  /** The page is a share's, which reaches few routes. */
  shared: boolean;
}

interface Panel {
  id: string;
  label: string;
  icon: LucideIcon;
  /** What is heavy in it is made with lazy(). It fills a flex column, and scrolls by itself. */
  component: ComponentType<TabProps>;
  shown?: (props: TabProps) => boolean;
  /** It lives on behind the other tabs. */
  kept?: boolean;
}

const writable = ({ readOnly }: PanelProps) => !readOnly;

const live = (id: Surface, icon: LucideIcon, view: "Browser" | "Desktop"): Panel => ({
  id,
  label: screen.surfaces[id],
  icon,
  component: lazy(async () => ({ default: (await import("@/screen/LiveScreen"))[view] })),
  shown: ({ task, shared }) => !shared && !!(task.screens?.includes(id) || task.pending?.some(({ screen }) => screen === id)),
});

/** The task page's further tabs. */
export const panels: Panel[] = [
  live("browser", Globe, "Browser"),
  live("computer", Monitor, "Desktop"),
  {
    id: "replay",
    label: screen.replay.tab,
    icon: Clapperboard,
    component: lazy(() => import("@/screen/Replay")),
    shown: ({ task, shared }) => !shared && !!task.screens?.length,
  },
  {
    id: "outputs",
    label: t.outputs,
    icon: Package,
    component: lazy(() => import("./Outputs")),
    shown: ({ task }) => !!task.outputs?.length,
  },
  { id: "files", label: t.files.tab, icon: FolderTree, component: lazy(() => import("./Files")), shown: writable },
  { id: "preview", label: t.preview.tab, icon: AppWindow, component: lazy(() => import("./Preview")), shown: writable },
  { id: "terminal", label: t.terminal.tab, icon: SquareTerminal, component: TerminalPanel, shown: writable, kept: true },
];

/** Further cards of the evidence, between the receipt and the changes. */
export const evidenceCards: ComponentType<PanelProps>[] = [PreviewCard, OutputsCard];

/** Further buttons in the task page's header. */
export const taskActions: ComponentType<PanelProps>[] = [lazy(() => import("./Share"))];
