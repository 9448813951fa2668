import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** Each control is a band across the screen, so a test knows where it is. */
const band = (from: number) => `style="position:fixed;left:10vw;width:60vw;top:${from}vh;height:10vh;font-size:5vh"`;

const pages: Record<string, string | undefined> = {
  "/login": `<h1>Sign in</h1><form method=post action=/enter><input name=user aria-label=User value=guest ${band(10)}>
    <input name=word type=password aria-label=Password ${band(25)}><button ${band(40)}>Go</button></form>
    <input type=range aria-label=Puzzle value=0 onchange="fetch('/slid?'+value)" ${band(55)}>
    <div style=height:300vh></div><script>onscroll = () => fetch('/scrolled'); ondblclick = () => fetch('/twice')</script>`,
  "/cart": `<h1>Your cart</h1><form method=post action=/ordered><input name=n aria-label=Quantity ${band(10)}>
    <button ${band(40)}>Buy</button></form><select aria-label=Colour ${band(70)}><option>Red</select>`,
};

/** A site outside the sandbox. */
export class Shop {
  /** The path and the body of each request so far. */
  readonly requests: string[] = [];
  /** Whether an order gets no answer. */
  stalls = false;
  readonly #server = createServer((request, response) => {
    void text(request).then((body) => {
      const { url = "", headers } = request;
      this.requests.push(`${url} ${decodeURIComponent(body.replaceAll("+", " "))}`.trim());
      if (url === "/ordered" && this.stalls) return;
      if (url === "/enter") response.setHeader("Set-Cookie", "session=1; Max-Age=3600; HttpOnly");
      response.setHeader("Content-Type", "text/html; charset=utf-8");
      response.end(`<!doctype html><title>Shop</title>${pages[url] ?? `<h1>Signed in: ${!!headers.cookie}</h1>`}`);
    });
  });

  get port() {
    return (this.#server.address() as AddressInfo).port;
  }

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
  }

  close() {
    this.#server.close().closeAllConnections();
  }
}
