import type { LucideIcon } from "lucide-react";
import { Menu, MenuChoice } from "@/ui";
import { Chip } from "./Option";

export interface Chosen<T> {
  value: T;
  onChange: (value: T) => void;
}

interface Props<T extends string> extends Chosen<T> {
  icon: LucideIcon;
  label: string;
  summary: string;
  options: Record<T, string>;
}

/** An option that is picked from a menu. */
export function Choice<T extends string>({ icon, summary, ...choice }: Props<T>) {
  const trigger = (
    <Chip icon={icon} label={choice.label}>
      {summary}
    </Chip>
  );
  return (
    <Menu trigger={trigger} align="start">
      <MenuChoice {...choice} />
    </Menu>
  );
}
