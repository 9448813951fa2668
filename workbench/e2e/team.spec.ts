import { readFileSync } from "node:fs";
import { audit, button, expect, state, test, tool } from "./fixtures";
import { skill } from "./samples";
import { answer, rows, stranger, submit } from "./steps";

test("a share link shows a task and its outputs to a stranger, until it is revoked", async ({ page, belay, browser }) => {
  const command = "echo 2 > VERSION; echo '# What is new' > /mnt/user-data/outputs/notes.md";
  const { id } = await belay.start("Prepare the release", tool("bash", { command }), "It is prepared.");
  await page.goto(`/tasks/${id}`);
  await expect(state(page)).toHaveText("Done");
  await submit(page, "Share");
  const link = await page.getByLabel("Link", { exact: true }).inputValue();
  await audit(page, "share");

  const guest = await stranger(browser, link);
  await expect(guest.getByRole("heading", { name: "What is new" })).toBeVisible();
  await expect(guest.getByRole("button", { name: "VERSION" })).toBeVisible();
  await expect(guest.getByRole("button", { name: /^(Apply|Share)/ }).or(guest.getByRole("tab", { name: /Terminal|Files/ }))).toHaveCount(0);
  await audit(guest, "shared");
  await guest.getByRole("tab", { name: "Activity" }).click();
  await guest.reload();
  await expect(guest.getByText("It is prepared.")).toBeVisible();

  await button(page, "Revoke").click();
  await expect(guest.getByText("This link does not work")).toBeVisible();
  await guest.context().close();
});

test("a first invitation says what the colleague still needs", async ({ page, browser }) => {
  await page.goto("/admin/people");
  await submit(page, "Invite someone", { Name: "Ada" });
  await expect(page.getByText("It works only on this computer")).toBeVisible();
  const ada = await stranger(browser, await page.getByLabel("Sign-in link").inputValue());
  await expect(ada.getByText("Ask them to share a key")).toBeVisible();
  await expect(ada.getByRole("button", { name: /^Ada/ })).toBeVisible();
  await ada.context().close();
});

test("two users do not see each other, and a disabled one is signed out", async ({ page, belay, browser, model }) => {
  await page.goto("/admin/shared");
  await answer(page, "Share a key", { Name: "BELAY_API_KEY", Value: "the-shared-key" });
  await page.getByRole("link", { name: "People" }).click();
  await answer(page, "Add a group", { Name: "design", "Tasks at a time": "2" });
  async function invite(Name: string) {
    await submit(page, "Invite someone", { Name, Groups: "design" });
    const link = await page.getByLabel("Sign-in link").inputValue();
    await button(page, "Done").click();
    return [await stranger(browser, link), link] as const;
  }
  const [[ada, used], [bo]] = [await invite("Ada"), await invite("Bo")];
  await audit(page, "people");

  model.script("Plan the surprise", "It is planned.");
  await ada.getByLabel("What should Belay do?").fill("Plan the surprise");
  await ada.keyboard.press("Enter");
  await expect(state(ada)).toHaveText("Done");
  const task = ada.url();
  await ada.getByRole("link", { name: "Memory" }).click();
  await answer(ada, "Add an entry", { "What to remember": "The party is on Friday." });

  for (const other of [bo, page]) {
    await other.goto(task);
    await expect(other.getByText("There is no such task")).toBeVisible();
    await other.getByRole("link", { name: "Inbox", exact: true }).click();
    await expect(other.getByText("No tasks yet")).toBeVisible();
    await other.getByRole("link", { name: "Memory" }).click();
    await expect(other.getByText("Nothing is remembered yet")).toBeVisible();
  }
  await expect(bo.getByRole("link", { name: "People" })).toBeHidden();
  await bo.getByRole("button", { name: "Preferences" }).click();
  await bo.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(bo.getByRole("heading", { name: "Sign in to Belay" })).toBeVisible();
  await bo.goto(used);
  await expect(bo.getByRole("alert")).toContainText("used already");
  await audit(bo, "sign-in");

  await page.getByRole("link", { name: "People" }).click();
  await answer(page, "Disable Ada");
  await expect(ada.getByRole("heading", { name: "Sign in to Belay" })).toBeVisible();
  await answer(page, "Remove design");
  expect(await belay.call("GET /admin/groups")).toEqual({ groups: [] });

  await page.getByRole("link", { name: "Records" }).click();
  await expect(page.getByRole("group", { name: "By user" })).toContainText("Ada");
  await expect(page.getByRole("group", { name: "Audit log" })).toContainText("changeUser");
  await audit(page, "records");
  const saving = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export spending" }).click();
  expect(readFileSync(await (await saving).path(), "utf8")).toContain("Ada");
  for (const user of [ada, bo]) await user.context().close();
});

test("an administrator sets a policy, and shares a key and a skill", async ({ page, belay }) => {
  await page.goto("/admin/policy");
  await page.getByLabel("Limit models").check();
  await page.getByLabel("Allowed models").fill("anthropic/*\n\n openai/* ");
  await page.getByLabel("Limit hosts").check();
  await answer(page, "Add a hook", { Command: "./guard", "Only for these tools": "bash" });
  await audit(page, "policy");
  await button(page, "Save").click();
  const limits = { models: ["anthropic/*", "openai/*"], hosts: [] };
  await expect
    .poll(() => belay.call("GET /admin/policy"))
    .toEqual({ ...limits, hooks: { before_tool: [{ run: "./guard", tool: ["bash"] }] } });
  await answer(page, "Remove ./guard");
  await expect(page.getByText("No hooks.")).toBeVisible();
  expect(await belay.call("GET /admin/policy")).toMatchObject(limits);

  belay.write({ "release/SKILL.md": skill("Tag it.") });
  await page.getByRole("link", { name: "Keys and skills" }).click();
  await answer(page, "Share a key", { Name: "ANTHROPIC_API_KEY", Value: "the-shared-key" });
  await answer(page, "Share skills", { Source: `${belay.project}/release` });
  await expect(rows(page, "Shared skills")).toContainText(["Cuts a release"]);
  await audit(page, "shared-keys");
  await answer(page, "Remove ANTHROPIC_API_KEY");
  await answer(page, "Remove release");
  expect(await belay.call("GET /admin/keys")).toEqual({ keys: [] });
  expect(await belay.call("GET /admin/skills")).toMatchObject({ skills: [] });
});
