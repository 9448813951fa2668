import { Badge, Page } from "@/ui";
import { List, Row, words } from "../parts";
import { AccountRow } from "./AccountRow";
import { Deliveries } from "./Deliveries";
import { t } from "./messages";
import { serviceName, useChat } from "./overview";
import { Pair } from "./Pair";
import { RoomRow } from "./RoomRow";

export default function ChatPage() {
  const query = useChat();
  const { services = [], accounts = [], rooms = [] } = query.data ?? {};
  return (
    <Page title={words.chat} description={t.about}>
      <List title={t.services} query={query} empty={t.noServices}>
        {() =>
          services.map(({ name, bot, connected, problem }) => (
            <Row
              key={name}
              title={serviceName(name)}
              badges={<Badge tone={connected ? "good" : "bad"}>{connected ? t.connected : t.unconnected}</Badge>}
              facts={[bot, !connected && problem]}
            />
          ))
        }
      </List>
      {services.length + accounts.length > 0 && (
        <List title={t.accounts} actions={services.length > 0 && <Pair />} query={query} empty={t.noAccounts}>
          {() => accounts.map((account) => <AccountRow key={account.id} account={account} />)}
        </List>
      )}
      {rooms.length > 0 && (
        <List title={t.rooms} query={query} empty="">
          {() => rooms.map((room) => <RoomRow key={room.id} room={room} />)}
        </List>
      )}
      <Deliveries />
    </Page>
  );
}
