import { api, call } from "@/api/client";
import { Loaded } from "@/ui";
import { byName, useRead } from "../parts";
import { RunLine } from "./RunLine";

export function EarlierRuns({ name, before }: { name: string; before: number }) {
  const query = useRead(["schedules", name, before], () => call(api.GET("/schedules/{name}", byName(name))));
  return (
    <Loaded query={query}>
      {({ runs }) => (
        <div className="mt-2 flex flex-col gap-2">{runs.map((run) => run.number < before && <RunLine key={run.number} run={run} />)}</div>
      )}
    </Loaded>
  );
}
