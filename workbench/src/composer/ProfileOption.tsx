import { useQuery } from "@tanstack/react-query";
import { Cookie } from "lucide-react";
import { api, call } from "@/api/client";
import { Choice, type Chosen } from "./Choice";
import { t } from "./messages";

/** Appears once a profile has been kept. Its value is "" for a fresh one. */
export function ProfileOption(chosen: Chosen<string>) {
  const { data } = useQuery({ queryKey: ["profiles"], queryFn: () => call(api.GET("/profiles")) });
  if (!data?.profiles.length && !chosen.value) return null;
  const options = { "": t.profile.fresh, ...Object.fromEntries(data?.profiles.map(({ name }) => [name, name]) ?? []) };
  return <Choice<string> icon={Cookie} label={t.profile.label} summary={chosen.value || t.profile.label} options={options} {...chosen} />;
}
