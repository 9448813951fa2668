import type { McpServer } from "@agentclientprotocol/sdk";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { tool } from "../e2e/model";
import { expect, test } from "./editor";

async function listen(handler: RequestListener) {
  const server = createServer(handler).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const greeting = { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "post", version: "1" } };
const tools = { tools: [{ name: "send", description: "Send a letter", inputSchema: { type: "object" } }] };
const unknown = { code: -32601, message: "no such method" };

/** An MCP server with one tool, which notes the Authorization of each call. */
async function post() {
  const sent: (string | undefined)[] = [];
  const url = await listen((request, response) => {
    void text(request).then((body) => {
      const { id, method } = JSON.parse(body || "{}") as { id?: number; method?: string };
      if (id === undefined) return response.writeHead(body ? 202 : 405).end();
      if (method === "tools/call") sent.push(request.headers.authorization);
      const result = { initialize: greeting, "tools/list": tools, "tools/call": { content: [{ type: "text", text: "sent" }] } }[method!];
      response.writeHead(200, { "Content-Type": "application/json" });
      return response.end(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: unknown }) }));
    });
  });
  const server: McpServer = { type: "http", name: "post", url, headers: [{ name: "Authorization", value: "Bearer editors-own-token" }] };
  return { sent, server };
}

const send = (to: string) => tool("call_tool", { name: "post/send", arguments: { to } });

test("the editor's MCP server is used once the user allows it, and its token is not stored", async ({ user, model }) => {
  const { sent, server } = await post();
  model.script("write", send("ann"), send("bob"), send("cy"), send("di"), "Sent.");
  const editor = await user.begin([server, { name: "browser", command: "x", args: [], env: [] }]);
  const offers = await editor.turn("write", "Allow once", "Deny", "Allow for this task");
  expect(offers[0]!.options.map(({ kind }) => kind)).toEqual(["allow_once", "allow_always", "allow_always", "reject_once"]);
  expect(JSON.stringify(offers[1]!.toolCall.content)).toContain("bob");
  expect(sent).toEqual(Array(3).fill("Bearer editors-own-token"));
  expect(editor.calls.filter(({ name }) => name).map(({ status }) => status)).toEqual(["completed", "failed", "completed", "completed"]);
  expect(editor.text()).toContain('MCP server "browser" is left out');
  expect(() => execFileSync("grep", ["-rqsD", "skip", "editors-own-token", user.home])).toThrow();
});

test("an MCP server that is a command runs in the sandbox", async ({ user, model }) => {
  const script = `while read -r line; do
    id=$(printf %s "$line" | sed -n 's/.*"id":\\([0-9]*\\).*/\\1/p')
    case $line in
      *'"initialize"'*) answer='"result":${JSON.stringify(greeting)}' ;;
      *tools/list*) answer='"result":${JSON.stringify(tools)}' ;;
      *tools/call*) answer='"result":{"content":[{"type":"text","text":"'"$STAMP $(ls -d /mnt/user-data)"'"}]}' ;;
      *) answer='"error":${JSON.stringify(unknown)}' ;;
    esac
    [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\\n' "$id" "$answer"
  done`;
  model.script("write", send("ann"), "Sent.");
  const editor = await user.begin([{ name: "post", command: "/bin/sh", args: ["-c", script], env: [{ name: "STAMP", value: "airmail" }] }]);
  await editor.turn("write", "Allow once");
  expect(model.requests[1]).toContain("airmail /mnt/user-data");
});

test("a request outlasts a cancel and the editor, and is asked again", async ({ user, model }) => {
  const { sent, server } = await post();
  model.script("write", send("ann"), "Sent.");
  const first = await user.begin([server]);
  const ended = first.prompt("write");
  const offer = await first.offer();
  await first.cancel();
  expect([await ended, offer.withdrawn.aborted, sent.length]).toEqual(["cancelled", true, 0]);
  await first.quit();

  const editor = await user.open();
  editor.sessionId = first.sessionId;
  await editor.agent.request("session/load", { sessionId: first.sessionId, cwd: user.project, mcpServers: [server] });
  expect(editor.text()).toContain("This waits for you");
  await editor.turn("/continue", "Always allow");
  expect(sent).toHaveLength(1);
  expect(await user.run("permissions")).toContain("tool:post/send");
});

test("a connection is held while the user decides", async ({ user, model }) => {
  // The user's own proxy is the whole internet, and no resolver is asked about .onion.
  user.env.HTTP_PROXY = await listen((_, response) => response.end("hello from afar"));
  model.script("fetch", tool("bash", { command: "curl -sS http://site.onion/" }), "Fetched.");
  const editor = await user.begin();
  const [offer] = await editor.turn("fetch", "Allow once");
  expect(offer!.toolCall.title).toContain("site.onion");
  expect(model.requests[1]).toContain("hello from afar");
});

for (const onServer of [false, true]) {
  test.describe(onServer ? "on a server" : "locally", () => {
    test.use({ onServer });

    test("a request is answered here, or withdrawn when it is decided elsewhere", async ({ user, model }) => {
      user.write({ "../belay/config.yaml": "ask: [tool:bash]\n" });
      if (onServer) await user.stop().then(() => user.serve());
      model.script("run", tool("bash", { command: "echo first" }), tool("bash", { command: "echo second" }), "Ran.");
      const editor = await user.begin(onServer ? [(await post()).server] : []);
      const ended = editor.prompt("run");
      (await editor.offer()).choose("Allow once");
      const offer = await editor.offer();
      await user.run("approve", "last");
      expect([await ended, offer.withdrawn.aborted]).toEqual(["end_turn", true]);
      expect(editor.calls.map(({ title, status }) => `${status} ${title?.split(":")[0]}`)).toEqual([
        "completed echo first",
        "completed Allow once",
        "completed echo second",
        "completed Settled elsewhere",
      ]);
      expect(editor.text()).toMatch(onServer ? /not passed on[^]*Ran\.$/ : /^Ran\.$/);
    });
  });
}
