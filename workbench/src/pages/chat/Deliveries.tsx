import { useQuery } from "@tanstack/react-query";
import { api, call, type Schemas } from "@/api/client";
import { dateTime } from "@/i18n/format";
import { Badge } from "@/ui";
import { List, Row } from "../parts";
import { t } from "./messages";

const failed = ({ error, kind }: Schemas["DeskRecord"]) => error && kind !== "schedule"; // which has its own page

/** The messages that have failed, if there are any. */
export function Deliveries() {
  const query = useQuery({
    queryKey: ["deliveries"],
    queryFn: async () => (await call(api.GET("/deliveries", { params: { query: { limit: 1000 } } }))).entries.filter(failed),
    refetchInterval: 5000,
  });
  if (!query.data?.length) return null;
  return (
    <List title={t.deliveries} query={query} empty="">
      {(entries) =>
        entries.map(({ lane, state, created, tries, error }, i) => (
          <Row
            key={i}
            title={lane}
            badges={<Badge tone={state === "refused" ? "bad" : "warn"}>{t.states[state]}</Badge>}
            facts={[dateTime(created), t.tries(tries)]}
          >
            <p className="text-muted">{error}</p>
          </Row>
        ))
      }
    </List>
  );
}
