import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Gate, tool } from "../e2e/model";
import { expect, test } from "./editor";

const write = (path: string, content: string) => tool("write", { path, content });
const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

for (const onServer of [false, true]) {
  test.describe(onServer ? "on a server" : "locally", () => {
    test.use({ onServer });

    test("a turn streams, shows its calls, verifies, applies and is undone", async ({ user, model }) => {
      user.write({ "a.txt": "one\n" });
      const [gate, file] = [new Gate(), join(user.project, "a.txt")];
      model.script(
        "count on",
        [{ thought: "Hm." }, "Looking ", gate, "now.", tool("todo", { items: [{ text: "Count", status: "in_progress" }] })],
        tool("read", { path: "a.txt", offset: 1 }),
        tool("edit", { path: "a.txt", old: "one", new: "two" }),
        tool("bash", { command: "echo three >> a.txt; echo new > b.txt; printf '```\\033[2J'" }),
        tool("read", { path: "absent" }),
        "Counted.",
      );
      const editor = await user.begin();
      await editor.turn("/verify grep three a.txt");
      const ended = editor.prompt("count on");
      await editor.hears("Looking ");
      gate.open();

      const offer = await editor.offer();
      expect(offer.toolCall.title).toBe("Apply 2 files (done, verified)");
      expect(JSON.stringify(offer.toolCall.content)).toContain("+three");
      expect(editor.text()).toMatch(/Looking now\.Counted\.Task \w+: \*\*done, verified/);
      expect([editor.text("agent_thought_chunk"), editor.text("user_message_chunk")]).toEqual(["Hm.", ""]);
      expect(editor.all("plan")).toMatchObject([{ entries: [{ content: "Count", status: "in_progress" }] }]);
      expect(editor.all("usage_update").at(-1)!.used).toBeGreaterThan(1000);
      expect(editor.calls).toMatchObject([
        { title: "read a.txt", kind: "read", status: "completed", locations: [{ path: file, line: 1 }] },
        { kind: "edit", status: "completed", content: [{ type: "diff", path: file, oldText: "one\n", newText: "two\n" }, {}] },
        {
          kind: "execute",
          content: [
            { type: "diff", path: file, oldText: "two\n", newText: "two\nthree\n" },
            { type: "diff", newText: "new\n" },
            { content: { text: expect.stringMatching(/^````\n```\\x1b\[2J[^]*````$/) } },
          ],
        },
        { kind: "read", status: "failed" },
        { title: "Verify", status: "completed" },
        { status: "pending" },
      ]);
      expect(user.read("a.txt")).toBe("one\n");

      offer.choose("Apply");
      expect(await ended).toBe("end_turn");
      expect(user.read("a.txt")).toBe("two\nthree\n");
      await editor.turn("/undo");
      expect([user.read("a.txt"), user.read("b.txt")]).toEqual(["one\n", undefined]);
      await editor.turn("/Apply");
      expect(user.read("b.txt")).toBe("new\n");
      expect(editor.text()).toMatch(/Applied 2 files[^]*Restored 2 files[^]*Applied 2 files/);
    });

    test("cancelling pauses the task, and the next prompt goes on with it", async ({ user, model }) => {
      model.script("wait", ["Hold on", new Gate()], tool("bash", { command: "sleep 600" }), "Stopped.");
      const editor = await user.begin();
      let ended = editor.prompt("wait");
      await editor.hears("Hold on");
      await editor.cancel();
      expect([await ended, (await user.last()).state]).toEqual(["cancelled", "paused"]);

      ended = editor.prompt("sleep instead");
      await expect.poll(() => editor.calls[0]?.status).toBe("in_progress");
      await editor.cancel();
      expect([await ended, editor.calls[0]!.status]).toEqual(["cancelled", "failed"]);
      await editor.turn("never mind");
      expect(editor.text()).toMatch(/Stopped\.$/);
      expect(model.requests.at(-1)).toContain("never mind");
    });

    test("a plan changes nothing until it is accepted, and live mode applies unasked", async ({ user, model }) => {
      model.script("think first", write("a.txt", "early"), "1. Write a.txt", write("a.txt", "late"), "Written.");
      const editor = await user.begin();
      await editor.agent.request("session/set_mode", { sessionId: editor.sessionId, modeId: "plan" });
      const [offer] = await editor.turn("think first", "Go ahead, and apply live");
      expect(offer!.toolCall).toMatchObject({ kind: "switch_mode", content: [{ content: { text: "1. Write a.txt" } }] });
      expect(editor.calls.map(({ status }) => status)).toEqual(["failed", "completed", "completed"]);
      expect(user.read("a.txt")).toBe("late");
      await editor.turn("/undo");
      expect(user.read("a.txt")).toBeUndefined();
      expect(editor.all("current_mode_update").map(({ currentModeId }) => currentModeId)).toEqual(["plan", "live", "normal"]);
    });

    test("context, links and images reach the model, and none of them is a command", async ({ user, model }) => {
      user.write({ "src/a b.txt": "saved", "../outside.txt": "far away" });
      const uri = (name: string) => pathToFileURL(join(user.project, name)).href;
      model.script("explain", tool("bash", { command: "cat /mnt/user-data/uploads/outside.txt" }), "Seen.", "Again.", "Read.");
      const editor = await user.begin();
      const image = { type: "image", mimeType: "image/png", data: pixel } as const;
      await editor.prompt(
        "explain",
        { type: "resource", resource: { uri: `${uri("src/a b.txt")}#L1:2`, text: "unsaved ``` text" } },
        " and ",
        { type: "resource_link", uri: uri("../outside.txt"), name: "outside.txt" },
        image,
      );
      expect(model.requests[0]).toContain("explain @src/a b.txt#L1:2 and @outside.txt");
      expect(model.requests[0]).toContain("````\\nunsaved ``` text\\n````");
      expect(model.requests[1]).toContain("far away");
      await editor.prompt(image, image);
      expect(model.requests.map((body) => body.split("data:image/png").length - 1)).toEqual([1, 1, 3]);
      await editor.prompt({ type: "resource", resource: { uri: "note://1", text: "/undo" } });
      expect(editor.text()).toContain("Read.");
      await expect(editor.prompt({ type: "audio", mimeType: "audio/wav", data: "AAAA" })).rejects.toThrow('no "audio"');
    });

    test("a conversation is listed and loaded again, wherever it was begun", async ({ user, model }) => {
      model.script("from the editor", write("a.txt", "a"), "First.", "Second.", "Third.");
      model.script("from the shell", "Shell.", "More.");
      const first = await user.begin();
      await first.turn("from the editor", "Not now");
      await first.turn("and then", "Not now");
      await first.quit();
      await user.run("run", "from the shell");

      const editor = await user.open();
      const { sessions } = await editor.agent.request("session/list", { cwd: user.project });
      expect(sessions).toMatchObject([
        { sessionId: (await user.last()).id, title: "from the shell", cwd: user.project },
        { sessionId: first.sessionId, title: "from the editor" },
      ]);
      expect((await editor.agent.request("session/list", { cwd: user.home })).sessions).toEqual([]);
      await editor.load(first.sessionId);
      expect(editor.text("user_message_chunk")).toBe("from the editorand then");
      expect(editor.text()).toMatch(/^First\.Second\.\n\nTask [^]*A a\.txt/);
      expect(editor.calls).toMatchObject([{ content: [{ type: "diff", path: join(user.project, "a.txt"), newText: "a" }, {}] }]);
      await expect(editor.agent.request("session/delete", { sessionId: first.sessionId })).rejects.toThrow("not applied");
      await editor.turn("once more", "Apply");
      expect(user.read("a.txt")).toBe("a");

      const { sessionId } = sessions[0]!;
      editor.updates.length = 0;
      await editor.agent.request("session/resume", { sessionId, cwd: user.project });
      await user.run("send", sessionId, "said elsewhere");
      await user.run("resume", sessionId);
      await editor.hears("More.");
      expect([editor.text("user_message_chunk"), editor.text()]).toEqual(["said elsewhere", "More."]);

      await editor.agent.request("session/close", { sessionId: first.sessionId });
      await expect(editor.prompt("closed")).rejects.toMatchObject({ code: -32002 });
      for (let i = 0; i < 2; i++) await editor.agent.request("session/delete", { sessionId });
      await expect(editor.load(sessionId)).rejects.toMatchObject({ code: -32002 });
    });

    test("a question is a form, or else the next prompt answers it", async ({ user, model }) => {
      const ask = tool("ask", { question: "Which colour?", options: ["red", "green"] });
      model.script("paint", ask, "Painted.", ask, "Repainted.");
      const editor = await user.open({ elicitation: { form: {} } });
      await editor.begin();
      editor.fill = (form) => {
        expect(form).toMatchObject({ message: "Which colour?", requestedSchema: { properties: { choice: { enum: ["red", "green"] } } } });
        return { action: "accept", content: { choice: "red" } };
      };
      await editor.turn("paint");
      expect(model.requests[1]).toContain('"content":"red"');

      const plain = await user.begin();
      await plain.turn("paint");
      expect(plain.text()).toBe("Which colour?\n\n1. red\n2. green");
      await plain.turn("2");
      expect(model.requests[3]).toContain('"content":"green"');
      expect(plain.text()).toMatch(/Repainted\.$/);
    });

    test("the model and the effort can be chosen, before a task and during it", async ({ user, model }) => {
      model.script("hello", "Hi.", "Hi again.");
      const editor = await user.open();
      const { configOptions } = await editor.begin();
      expect(configOptions!.map((option) => option.currentValue)).toEqual(["normal", "default", "default"]);
      await editor.set("model", "openai-compatible/scripted-mini");
      await editor.turn("hello");
      await editor.set("model", "openai-compatible/scripted");
      expect((await editor.set("effort", "high")).map((option) => option.currentValue)).toEqual([
        "normal",
        "openai-compatible/scripted",
        "high",
      ]);
      await editor.turn("again");
      expect(model.requests.map((body) => (JSON.parse(body) as { model: string }).model)).toEqual(["scripted-mini", "scripted"]);
      expect(await user.last()).toMatchObject({ effort: "high" });
      await expect(editor.set("mode", "reckless")).rejects.toMatchObject({ code: -32602 });
    });
  });
}

test("the user's commands are offered and expanded, and Belay's own go to no model", async ({ user, model }) => {
  user.write({ ".claude/commands/greet.md": "---\ndescription: Say hello\nargument-hint: WHO\n---\nWave at $ARGUMENTS" });
  model.script("Wave at Ada", "Waved.", "A path.");
  const editor = await user.begin();
  await expect
    .poll(() => editor.all("available_commands_update")[0]?.availableCommands)
    .toEqual(expect.arrayContaining([{ name: "greet", description: "Say hello", input: { hint: "WHO" } }]));
  await editor.turn("/apply");
  await editor.turn("/greet Ada");
  for (const text of ["/diff", "/status", "/undo", "/apply sideways", "/etc/hosts is a file"]) await editor.turn(text);
  expect(editor.text()).toMatch(/no task yet[^]*Waved[^]*nothing to apply[^]*done, not verified[^]*write \/apply[^]*A path\.$/);
  expect(model.requests).toHaveLength(2);
  model.script("Wave at Ada", "They have waved.");
  await editor.turn("/compact the names");
  expect(model.requests.at(-1)).toContain("the names");
  expect(editor.text()).toContain("Compacted the context");
});

test("an apply asks for consent, and on a conflict changes nothing", async ({ user, model }) => {
  user.write({ "a.txt": "base\n" });
  model.script("change", [write(".envrc", "export A=1"), tool("bash", { command: "echo theirs > a.txt" })], "Changed.");
  const editor = await user.begin();
  const [, consent] = await editor.turn("change", "Apply", "Apply nothing");
  expect(JSON.stringify(consent!.toolCall.content)).toContain(".envrc (runs or grants");
  user.write({ "a.txt": "mine\n" });
  await editor.turn("/apply");
  expect([user.read(".envrc"), user.read("a.txt")]).toEqual([undefined, "mine\n"]);
  expect(editor.text()).toContain("redoes its part");
  user.write({ "a.txt": "base\n" });
  await editor.turn("/apply", "Apply these too");
  expect(user.read(".envrc")).toBe("export A=1");
});

test("a spent budget ends the turn, and /continue raises it", async ({ user, model }) => {
  user.write({ "../belay/config.yaml": "max_steps: 1\n" });
  model.script("work", tool("bash", { command: "true" }), "Finished.");
  const editor = await user.begin();
  expect(await editor.prompt("work")).toBe("max_turn_requests");
  await editor.turn("/continue");
  expect(editor.text()).toMatch(/doubles that limit[^]*Finished\.$/);
});

test("a task that runs elsewhere is steered and stopped from the editor", async ({ user, model }) => {
  const gate = new Gate();
  model.script("far", [gate, tool("bash", { command: "true" })], new Gate());
  const running = user.run("run", "far");
  await expect.poll(() => model.requests.length).toBe(1);
  const editor = await user.open();
  await editor.load((await user.last()).id);
  const ended = editor.prompt("turn left");
  await editor.hears("only follows");
  gate.open();
  await expect.poll(() => model.requests[1]).toContain("turn left");
  await editor.cancel();
  await running;
  expect([await ended, (await user.last()).state]).toEqual(["cancelled", "paused"]);
});
