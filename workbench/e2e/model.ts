import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** A piece of a reply: text, a thought, a tool call, or a gate to wait at. A string alone is a whole reply. */
type Piece = string | { thought: string } | { tool: string; args: object } | Gate;
export type Reply = Piece | Piece[];

export const tool = (tool: string, args: object) => ({ tool, args });

/** Holds a reply up until the test opens it. */
export class Gate {
  open = () => {};
  readonly opened = new Promise<void>((resolve) => (this.open = resolve));
}

/** A Chat Completions server whose replies are fixed. */
export class Model {
  /** The body of each request so far. */
  readonly requests: string[] = [];
  /** What any recording is heard as. */
  transcript = "";
  readonly #scripts = new Map<string, Reply[]>();
  readonly #server = createServer((request, response) => void this.#answer(request, response));
  #calls = 0;

  get url() {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  /** Adds replies for the conversation whose first message has this text in it. */
  script(prompt: string, ...replies: Reply[]) {
    this.#scripts.set(prompt, [...(this.#scripts.get(prompt) ?? []), ...replies]);
  }

  async #answer(request: IncomingMessage, response: ServerResponse) {
    const body = await text(request).catch(() => "");
    const json = (status: number, value: object) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(value));
    if (request.url === "/v1/models") return json(200, { data: [{ id: "scripted" }, { id: "scripted-mini" }] });
    if (request.url === "/v1/audio/transcriptions") return json(200, { text: this.transcript });
    if (request.url !== "/v1/chat/completions" || !body) return json(404, {});

    this.requests.push(body);
    const { messages } = JSON.parse(body) as { messages: { role: string; content: unknown }[] };
    const first = JSON.stringify(messages.find(({ role }) => role === "user")?.content);
    const reply = [...this.#scripts].find(([prompt]) => first.includes(JSON.stringify(prompt).slice(1, -1)))?.[1].shift();
    if (reply === undefined) return json(400, { error: { message: "the script has ended" } });

    response.writeHead(200, { "Content-Type": "text/event-stream" });
    const send = (chunk: object) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    const delta = (delta: object, finish_reason?: string) => send({ choices: [{ index: 0, delta, finish_reason }] });
    let index = 0;
    for (const piece of [reply].flat()) {
      if (piece instanceof Gate) await piece.opened;
      else if (typeof piece === "string") delta({ content: piece });
      else if ("thought" in piece) delta({ reasoning_content: piece.thought });
      else {
        const call = { name: piece.tool, arguments: JSON.stringify(piece.args) };
        delta({ tool_calls: [{ index: index++, id: `call_${++this.#calls}`, type: "function", function: call }] });
      }
    }
    delta({}, index ? "tool_calls" : "stop");
    send({ choices: [], usage: { prompt_tokens: Math.round(body.length / 4), completion_tokens: 120 } });
    response.end("data: [DONE]\n\n");
  }
}
