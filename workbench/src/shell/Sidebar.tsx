import { SquarePen } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "@/api/client";
import { InboxLinks } from "@/inbox/InboxLinks";
import { pages } from "@/pages";
import { buttonClass } from "@/ui";
import { Logo } from "./Logo";
import { t } from "./messages";
import { NavLink } from "./NavLink";
import { Preferences } from "./Preferences";

export function Sidebar({ identity, onLeave }: { identity: Schemas["Identity"]; onLeave?: () => void }) {
  const groups = identity.scopes.includes("admin") ? (["workspace", "admin"] as const) : (["workspace"] as const);
  return (
    <div className="flex min-w-0 flex-1 flex-col p-2">
      <div className="flex h-12 shrink-0 items-center justify-between pl-2">
        <Logo />
        <Link
          href="/"
          aria-label={t.newTask}
          title={t.newTask}
          className={buttonClass({ variant: "ghost", square: true })}
          onClick={onLeave}
        >
          <SquarePen />
        </Link>
      </div>
      <nav
        aria-label={t.navigation}
        className="relative flex flex-1 flex-col gap-px overflow-y-auto"
        onClick={({ target }) => (target as Element).closest("a") && onLeave?.()}
      >
        <InboxLinks />
        {groups.map((group) => (
          <div key={group} className="flex flex-col gap-px not-has-[a]:hidden">
            <p className="px-2 pt-4 pb-1 text-xs font-medium text-faint">{t.groups[group]}</p>
            {pages.map(
              ({ path, nav }) =>
                nav?.group === group && (
                  <NavLink key={path} href={path}>
                    <nav.icon /> {nav.label}
                  </NavLink>
                ),
            )}
          </div>
        ))}
      </nav>
      <Preferences user={identity.name || identity.user} />
    </div>
  );
}
