import { api, call } from "@/api/client";
import { messages } from "@/i18n";
import { bytes, dateTime } from "@/i18n/format";
import { Page } from "@/ui";
import { byName, List, Remove, Row, useRead, words } from "./parts";

const t = messages(
  {
    about: "A task's browser begins signed out, unless you give it one of these. It gets a copy, so the kept one does not change.",
    list: "Kept profiles",
    empty: "None is kept. Take control of a task's browser, sign in, and choose to keep the sign-in.",
    kept: (time: string) => `Kept ${time}`,
    forget: "Forget",
    removal: "New tasks can no longer use it. Those that began with it keep their copies until you delete them.",
  },
  {
    about: "任务的浏览器默认处于未登录状态，除非你为它选用这里的配置。任务得到的是副本，保留的配置不会改变。",
    list: "已保留的配置",
    empty: "还没有保留的配置。接管任务的浏览器并登录后，可以选择保留登录状态。",
    kept: (time) => `保留于 ${time}`,
    forget: "删除",
    removal: "新任务将无法再使用它。已使用它的任务会保留各自的副本，直到任务被删除。",
  },
);

export default function ProfilesPage() {
  const query = useRead(["profiles"], () => call(api.GET("/profiles")));
  const forget = (name: string) => () => call(api.DELETE("/profiles/{name}", byName(name)));
  return (
    <Page title={words.profiles} description={t.about}>
      <List title={t.list} query={query} empty={t.empty}>
        {({ profiles }) =>
          profiles.map(({ name, saved, size }) => (
            <Row
              key={name}
              title={name}
              facts={[t.kept(dateTime(saved)), bytes(size)]}
              actions={<Remove label={t.forget} subject={name} description={t.removal} submit={forget(name)} />}
            />
          ))
        }
      </List>
    </Page>
  );
}
