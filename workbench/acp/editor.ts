import * as acp from "@agentclientprotocol/sdk";
import { test as base, expect } from "@playwright/test";
import { Ajv2020 } from "ajv/dist/2020.js";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { PassThrough, Readable, Writable } from "node:stream";
import { promisify } from "node:util";
import { Belay, program } from "../e2e/belay";
import { Model } from "../e2e/model";

export { expect };

// The client forgives much, so each message is also held against the protocol's schema.
const schema = createRequire(import.meta.url)("@agentclientprotocol/sdk/schema/v1/schema.json") as {
  $defs: Record<string, { "x-method"?: string }>;
};
const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema({ $id: "acp", $defs: schema.$defs });

function faultIn(method: string | undefined, isResult: boolean, value: unknown) {
  const [name] =
    Object.entries(schema.$defs).find(([name, type]) => type["x-method"] === method && name.endsWith("Response") === isResult) ?? [];
  return name && ajv.validate(`acp#/$defs/${name}`, value) ? undefined : `${method}: ${ajv.errorsText()} in ${JSON.stringify(value)}`;
}

type Wire = { id?: number; method?: string; params?: unknown; result?: unknown };
type Kind = acp.SessionUpdate["sessionUpdate"];

/** A request for permission that waits for the user. */
interface Offer extends acp.RequestPermissionRequest {
  choose(name: string): void;
  withdrawn: AbortSignal;
}

/** `belay acp`, with the protocol's official client at the other end. */
export class Editor {
  readonly updates: acp.SessionUpdate[] = [];
  readonly faults: string[] = [];
  readonly agent: acp.ClientContext;
  sessionId = "";
  /** What the user enters in a form. */
  fill: (form: acp.CreateElicitationRequest) => acp.CreateElicitationResponse = () => ({ action: "cancel" });
  readonly #offers: Offer[] = [];
  readonly #process;
  readonly #ended;

  constructor(
    readonly cwd: string,
    env: Belay["env"],
  ) {
    const child = (this.#process = spawn(program, ["acp"], { cwd: "/", env, stdio: ["pipe", "pipe", "inherit"] }));
    this.#ended = once(child, "close");
    const [sent, heard, methods] = [new PassThrough(), new PassThrough(), new Map<number | undefined, string>()];
    createInterface(sent).on("line", (line) => {
      const { id, method } = JSON.parse(line) as Wire;
      if (method) methods.set(id, method);
      if (child.stdin.writable) child.stdin.write(`${line}\n`);
    });
    createInterface(child.stdout)
      .on("line", (line) => {
        const { id, method, params, result } = JSON.parse(line) as Wire;
        const fault = method ? faultIn(method, false, params) : result === undefined ? undefined : faultIn(methods.get(id), true, result);
        if (fault) this.faults.push(fault);
        heard.write(`${line}\n`);
      })
      .on("close", () => heard.end());

    this.agent = acp
      .client({ name: "test" })
      .onNotification("session/update", ({ params }) => void this.updates.push(params.update))
      .onRequest("elicitation/create", ({ params }) => this.fill(params))
      .onRequest("session/request_permission", ({ params, signal }) => {
        const { promise, resolve } = Promise.withResolvers<acp.RequestPermissionResponse>();
        const choose = (name: string) =>
          resolve({ outcome: { outcome: "selected", optionId: params.options.find((option) => option.name === name)!.optionId } });
        signal.addEventListener("abort", () => resolve({ outcome: { outcome: "cancelled" } }));
        this.#offers.push({ ...params, choose, withdrawn: signal });
        return promise;
      })
      .connect(acp.ndJsonStream(Writable.toWeb(sent), Readable.toWeb(heard) as ReadableStream<Uint8Array>)).agent;
  }

  async begin(mcpServers: acp.McpServer[] = []) {
    const session = await this.agent.request("session/new", { cwd: this.cwd, mcpServers });
    this.sessionId = session.sessionId;
    return session;
  }

  load(sessionId: string) {
    return this.agent.request("session/load", { sessionId: (this.sessionId = sessionId), cwd: this.cwd, mcpServers: [] });
  }

  /** Sends a prompt, and returns why the turn has ended. */
  async prompt(...parts: (string | acp.ContentBlock)[]) {
    const prompt = parts.map((part): acp.ContentBlock => (typeof part === "string" ? { type: "text", text: part } : part));
    return (await this.agent.request("session/prompt", { sessionId: this.sessionId, prompt })).stopReason;
  }

  /** Sends a prompt, and makes these choices, in order, as the turn offers them. */
  async turn(text: string, ...choices: string[]) {
    const ended = this.prompt(text);
    const offers = [];
    for (const choice of choices) {
      offers.push(await this.offer());
      offers.at(-1)!.choose(choice);
    }
    expect(await ended).toBe("end_turn");
    return offers;
  }

  /** Waits for the next request for permission. */
  async offer() {
    await expect.poll(() => this.#offers.length, { intervals: [10] }).toBeGreaterThan(0);
    return this.#offers.shift()!;
  }

  cancel() {
    return this.agent.notify("session/cancel", { sessionId: this.sessionId });
  }

  async set(configId: string, value: string) {
    return (await this.agent.request("session/set_config_option", { sessionId: this.sessionId, configId, value })).configOptions;
  }

  all<K extends Kind>(kind: K) {
    return this.updates.filter((update): update is Extract<acp.SessionUpdate, { sessionUpdate: K }> => update.sessionUpdate === kind);
  }

  text(kind: "agent_message_chunk" | "agent_thought_chunk" | "user_message_chunk" = "agent_message_chunk") {
    return this.all(kind)
      .map(({ content }) => (content.type === "text" ? content.text : ""))
      .join("");
  }

  /** Waits until the agent has said something. */
  hears(text: string) {
    return expect.poll(() => this.text(), { intervals: [10] }).toContain(text);
  }

  /** The tool calls, as their updates have left them. */
  get calls() {
    return this.all("tool_call").map((call) =>
      this.all("tool_call_update").reduce<acp.ToolCallUpdate>(
        (was, now) => (now.toolCallId === was.toolCallId ? { ...was, ...now } : was),
        call,
      ),
    );
  }

  async quit() {
    this.#process.stdin.end();
    expect(await this.#ended).toEqual([0, null]);
    expect(this.faults).toEqual([]);
  }
}

/** A user with a project, a scripted model, and any number of editors. */
class User extends Belay {
  readonly editors: Editor[] = [];

  async open(clientCapabilities: acp.ClientCapabilities = {}) {
    const editor = new Editor(this.project, this.env);
    this.editors.push(editor);
    const { protocolVersion } = await editor.agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities });
    expect(protocolVersion).toBe(acp.PROTOCOL_VERSION);
    return editor;
  }

  /** Opens an editor on a new session. */
  async begin(mcpServers?: acp.McpServer[]) {
    const editor = await this.open();
    await editor.begin(mcpServers);
    return editor;
  }

  /** Runs the command line, and returns what it prints, whatever its exit status. */
  async run(...args: string[]) {
    const options = { cwd: this.project, env: this.env };
    return (await promisify(execFile)(program, args, options).catch((error: { stdout: string }) => error)).stdout;
  }

  async last() {
    return JSON.parse(await this.run("show", "last", "--json")) as { id: string; state: string; mode?: string; verified: boolean };
  }
}

export const test = base.extend<{ onServer: boolean; model: Model; user: User }>({
  onServer: [false, { option: true }],
  // eslint-disable-next-line no-empty-pattern -- the runner insists on it
  model: async ({}, use) => {
    const model = new Model();
    await model.listen();
    await use(model);
    model.close();
  },
  user: async ({ model, onServer }, use) => {
    const user = new User(model);
    if (onServer) {
      await user.serve();
      user.env.BELAY_SERVER = user.url;
    }
    await use(user);
    await Promise.all(user.editors.map((editor) => editor.quit()));
    await user.remove();
  },
});
