import clsx from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { tones, type Tone } from "./Badge";

const icons = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface Props {
  tone?: Tone;
  action?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Notice({ tone = "neutral", action, className, children }: Props) {
  const Icon = icons[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : undefined}
      className={clsx("flex flex-wrap items-start gap-2 rounded-lg px-3 py-2 text-sm", tones[tone], className)}
    >
      <Icon className="mt-0.5" />
      <div className={clsx("min-w-0 flex-1 wrap-anywhere whitespace-pre-line", action && "basis-56")}>{children}</div>
      {action && <div className="-my-1 ml-auto text-ink">{action}</div>}
    </div>
  );
}
