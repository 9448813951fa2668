import { useQuery } from "@tanstack/react-query";
import { api, call } from "@/api/client";
import { Page } from "@/ui";
import { List, words } from "../parts";
import { EditSchedule } from "./EditSchedule";
import { t } from "./messages";
import { ScheduleRow } from "./ScheduleRow";

export default function SchedulesPage() {
  const query = useQuery({ queryKey: ["schedules"], queryFn: () => call(api.GET("/schedules")), refetchInterval: 2000 });
  return (
    <Page title={words.schedules} description={t.about}>
      <List title={t.list} actions={<EditSchedule />} query={query} empty={t.empty}>
        {({ schedules }) => schedules.map((schedule) => <ScheduleRow key={schedule.id} schedule={schedule} />)}
      </List>
    </Page>
  );
}
