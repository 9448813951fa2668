import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/** As much of Telegram as one person's private chat with a bot needs. */
export class Telegram {
  /** What the bot has sent. */
  readonly sent: string[] = [];
  blocked = false;
  readonly #said: string[] = [];
  readonly #server = createServer((request, response) => void this.#answer(request, response));
  #wake = () => {};

  /** Returns the variables that lead a server here. */
  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return {
      BELAY_TELEGRAM_TOKEN: "1:secret-for-tests",
      BELAY_TELEGRAM_URL: `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`,
    };
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  say(text: string) {
    this.#said.push(text);
    this.#wake();
  }

  async #answer(request: IncomingMessage, response: ServerResponse) {
    const { offset = 0, text = "" } = (await json(request).catch(() => ({}))) as { offset?: number; text?: string };
    const [chat, from] = [
      { id: 7, type: "private" },
      { id: 7, first_name: "Ada" },
    ];
    const reply = (result: unknown) => response.end(JSON.stringify({ ok: true, result }));
    response.setHeader("Content-Type", "application/json");
    if (request.url?.endsWith("/getMe")) return reply({ id: 1, is_bot: true, username: "belay_bot" });
    if (request.url?.endsWith("/getUpdates")) {
      if (offset >= this.#said.length) await new Promise<void>((resolve) => (this.#wake = resolve));
      return reply(this.#said.map((text, i) => ({ update_id: i, message: { message_id: i + 1, chat, from, text } })).slice(offset));
    }
    if (this.blocked)
      return response.writeHead(403).end(JSON.stringify({ ok: false, description: "Forbidden: bot was blocked by the user" }));
    return reply({ message_id: 1000 + this.sent.push(text), chat });
  }
}
