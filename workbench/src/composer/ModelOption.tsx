import { useQuery } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { api, call } from "@/api/client";
import { baseName } from "@/i18n/format";
import { Choice, type Chosen } from "./Choice";
import { t } from "./messages";

/** Its value is "" for the default model, unless it has to be named, as a task's is. */
export function ModelOption({ named, ...chosen }: Chosen<string> & { named?: boolean }) {
  const { data } = useQuery({ queryKey: ["models"], queryFn: () => call(api.GET("/models")), staleTime: 60_000 });
  const usual = data?.default ? `${t.model.usual} (${baseName(data.default)})` : t.model.usual;
  const options = {
    ...(named ? { [chosen.value]: chosen.value } : { "": usual }),
    ...Object.fromEntries(data?.models.map(({ ref }) => [ref, ref]) ?? []),
  };
  const summary = baseName(chosen.value || (data?.default ?? t.model.label));
  return <Choice<string> icon={Cpu} label={t.model.label} summary={summary} options={options} {...chosen} />;
}
