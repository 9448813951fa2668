import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Schemas, Task } from "@/api/client";
import type { Model, Reply } from "./model";

export const program = process.env.BELAY_PROGRAM ?? join(import.meta.dirname, "../../bin/belay");
const token = "the-owners-token-for-tests-0123456789";

/** The built program, serving a home and a project of its own. */
export class Belay {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "belay-")));
  readonly project = join(this.home, "project");
  readonly env: Record<string, string | undefined>;
  url = "";
  /** The owner's sign-in link. */
  link = "";
  log = "";
  #process?: ChildProcess;

  constructor(readonly model: Model) {
    mkdirSync(this.project);
    this.env = {
      PATH: process.env.PATH,
      HOME: this.home,
      LANG: "C.UTF-8",
      BELAY_HOME: join(this.home, "belay"),
      BELAY_TOKEN: token,
      BELAY_MODEL: "openai-compatible/scripted",
      BELAY_BASE_URL: `${model.url}/v1`,
      BELAY_API_KEY: "test-key",
    };
    for (const name of ["OLLAMA_HOST", "LLAMA_BASE_URL", "LMSTUDIO_BASE_URL", "VLLM_BASE_URL"]) this.env[name] = `${model.url}/none`;
  }

  /** Starts the server: on a free port, and on the same one after a stop. */
  async serve(...args: string[]) {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const child = (this.#process = spawn(program, ["serve", "--json", "--listen", listen, ...args], { cwd: this.home, env: this.env }));
    child.stderr.on("data", (data: Buffer) => (this.log += data.toString()));
    let ready = "";
    await new Promise<void>((resolve, reject) => {
      child.stdout.on("data", (data: Buffer) => (ready += data.toString()).endsWith("}\n") && resolve());
      child.once("error", reject).once("close", () => reject(new Error(`belay serve has ended: ${this.log}`)));
    });
    ({ url: this.url, link: this.link } = JSON.parse(ready) as { url: string; link: string });
  }

  async stop(signal?: NodeJS.Signals) {
    if (this.#process?.kill(signal)) await once(this.#process, "exit");
  }

  async remove() {
    await this.stop();
    execFileSync("chmod", ["-R", "u+rwX", this.home]);
    rmSync(this.home, { recursive: true, maxRetries: 5 });
  }

  /** Calls "METHOD /path" under /api/v1, as the owner. */
  async call<T>(route: string, body?: object) {
    const [method, path] = route.split(" ");
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    const response = await fetch(`${this.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
    return (response.status === 204 ? undefined : await response.json()) as T;
  }

  /** Starts a task in the project, for which the model has these replies. */
  start(request: string | Schemas["NewTask"], ...replies: Reply[]) {
    const body = { dir: this.project, ...(typeof request === "string" ? { prompt: request } : request) };
    this.model.script(body.prompt, ...replies);
    return this.call<Task>("POST /tasks", body);
  }

  /** Waits until a task is not running. */
  async settled(id: string) {
    await (await fetch(`${this.url}/api/v1/tasks/${id}/events?attended=false`, { headers: { Authorization: `Bearer ${token}` } })).text();
    return this.call<Task>(`GET /tasks/${id}`);
  }

  /** Writes files, by their paths from the project. The settings are in "../belay/config.yaml". */
  write(files: Record<string, string>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.project, name)), { recursive: true });
      writeFileSync(join(this.project, name), content);
    }
  }

  read(name: string) {
    return existsSync(join(this.project, name)) ? readFileSync(join(this.project, name), "utf8") : undefined;
  }
}
