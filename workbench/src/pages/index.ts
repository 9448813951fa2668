import {
  Brain,
  CalendarClock,
  ChartColumn,
  Cookie,
  Cpu,
  KeyRound,
  LockKeyhole,
  MessagesSquare,
  Plug,
  Puzzle,
  Scale,
  ScrollText,
  Share2,
  ShieldCheck,
  Users,
  type LucideIcon,
} from "lucide-react";
import { lazy, type ComponentType } from "react";
import { words } from "./messages";
import { SignIn } from "./SignIn";
import { SignOut } from "./SignOut";

interface PageEntry {
  path: string;
  /** Made with lazy(), to stay out of the first bundle. */
  component: ComponentType<object>;
  /** Its entry in the sidebar. Only administrators see the group "admin". */
  nav?: { label: string; icon: LucideIcon; group: "workspace" | "admin" };
}

const page = (path: string, label: string, icon: LucideIcon, load: () => Promise<{ default: ComponentType<object> }>): PageEntry => ({
  path,
  component: lazy(load),
  nav: { label, icon, group: path.startsWith("/admin/") ? "admin" : "workspace" },
});

/** The pages inside the shell, besides the inbox and a task. */
export const pages = [
  page("/schedules", words.schedules, CalendarClock, () => import("./schedules/SchedulesPage")),
  page("/settings/chat", words.chat, MessagesSquare, () => import("./chat/ChatPage")),
  page("/settings/models", words.models, Cpu, () => import("./models/ModelsPage")),
  page("/settings/skills", words.skills, Puzzle, () => import("./skills/SkillsPage")),
  page("/settings/mcp", words.mcp, Plug, () => import("./mcp/ServersPage")),
  page("/settings/memory", words.memory, Brain, () => import("./memory/MemoryPage")),
  page("/settings/secrets", words.secrets, LockKeyhole, () => import("./SecretsPage")),
  page("/settings/profiles", words.profiles, Cookie, () => import("./ProfilesPage")),
  page("/settings/permissions", words.permissions, ShieldCheck, () => import("./PermissionsPage")),
  page("/settings/tokens", words.tokens, KeyRound, () => import("./TokensPage")),
  page("/usage", words.usage, ChartColumn, () => import("./usage/UsagePage")),
  page("/admin/people", words.people, Users, () => import("./admin/PeoplePage")),
  page("/admin/policy", words.policy, Scale, () => import("./admin/PolicyPage")),
  page("/admin/shared", words.shared, Share2, () => import("./admin/SharedPage")),
  page("/admin/records", words.records, ScrollText, () => import("./admin/RecordsPage")),
];

/** The pages that need no sign-in, and have no shell. */
export const openPages: PageEntry[] = [
  { path: "/sign-in", component: SignIn },
  { path: "/shared/:id", component: lazy(() => import("./SharedTask")) },
  { path: "/companion", component: lazy(() => import("./Companion")) },
];

/** The last items of the menu under the user's name. */
export const accountItems: ComponentType[] = [SignOut];

export { FirstRun } from "./models/FirstRun";
export { SignIn };
