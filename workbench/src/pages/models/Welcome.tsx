import { api, call } from "@/api/client";
import { Button, Card, Loaded, toast, useTitle } from "@/ui";
import { Form, useIdentity, type Values } from "../parts";
import { ConnectFields } from "./ConnectFields";
import { t } from "./messages";
import { connect, useProviders } from "./providers";

async function begin(values: Values) {
  const { model, isDefault } = await connect(values);
  if (!isDefault) await call(api.PATCH("/settings", { body: { model } })); // one that was tried before, and failed, would outrank it
  toast(t.connected(model));
}

export default function Welcome({ onDone }: { onDone: () => void }) {
  useTitle(t.welcome);
  const query = useProviders();
  const member = !useIdentity().scopes.includes("admin");
  return (
    <div className="relative flex flex-1 overflow-y-auto px-4 py-8">
      <div className="m-auto flex w-full max-w-xl flex-col items-center">
        <img src="/icon.svg" alt="" className="size-11" />
        <h1 className="mt-4 text-2xl font-semibold tracking-tight">{t.welcome}</h1>
        <p className="mt-2 max-w-sm text-center text-balance text-muted">{member ? t.firstOfMember : t.first}</p>
        <Card className="mt-7 mb-3 w-full sm:p-2">
          <Loaded query={query}>
            {({ providers }) => (
              <Form action={t.connect} submit={begin} onDone={onDone}>
                <ConnectFields providers={providers} />
              </Form>
            )}
          </Loaded>
        </Card>
        <Button variant="ghost" onClick={onDone}>
          {t.skip}
        </Button>
      </div>
    </div>
  );
}
