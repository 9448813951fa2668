import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Clapperboard } from "lucide-react";
import { api, byID, call } from "@/api/client";
import type { TabProps } from "@/panels";
import { Empty, Loaded } from "@/ui";
import { t } from "./messages";
import { Player } from "./Player";
import { stillsOf } from "./stills";

export default function Replay({ task: { id, state, seq }, entries }: TabProps) {
  const running = state === "running";
  const query = useQuery({
    queryKey: ["actions", id, running || seq], // the server reads the whole journal for it, so not at each event
    queryFn: () => call(api.GET("/tasks/{id}/actions", byID(id))),
    refetchInterval: running && 2000,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const takeovers = entries.filter((entry) => entry.type === "took-over");
  return (
    <Loaded query={query}>
      {({ actions }) =>
        actions.length > 0 ? (
          <Player id={id} receipts={actions} stills={stillsOf(actions, takeovers)} />
        ) : (
          <Empty icon={Clapperboard} title={t.replay.none} />
        )
      }
    </Loaded>
  );
}
