import type { Schemas } from "@/api/client";
import { audit, button, expect, state, test as base, tool } from "./fixtures";
import { answer, dialog, rows, submit } from "./steps";
import { Telegram } from "./telegram";

const never = "0 0 29 feb *";

base("a schedule is added, run, changed, paused and removed", async ({ page, belay, model }) => {
  await page.goto("/schedules");
  await button(page, "Add a schedule").click();
  await button(page, "Where to work: No folder").click();
  await page.getByRole("radio", { name: "Folder", exact: true }).check();
  await dialog(page).getByRole("textbox").fill(belay.project);
  await dialog(page).locator("[type=submit]").click();
  const fields = {
    Name: "notes",
    "What should each run do?": "Write the <b>notes</b>",
    When: "every day",
    "Time zone": "Asia/Tokyo",
    Checks: "test -s notes",
  };
  for (const [label, text] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(text);
  await page.getByLabel("Apply its changes").check();
  await button(page, "Add").click();
  await expect(page.getByRole("alert")).toContainText("needs 5 fields");
  await audit(page, "schedule-form");
  await page.getByLabel("When", { exact: true }).fill(never);
  await button(page, "Add").click();
  const row = rows(page, "Your schedules");
  await expect(row).toContainText("Write the <b>notes</b>");

  model.script("Write the <b>notes</b>", tool("write", { path: "notes", content: "x" }), "Written.");
  await button(page, "Run now notes").click();
  await expect(row).toContainText("Verified");
  expect(belay.read("notes")).toBe("x");

  // A change keeps the terms that the form has no field for.
  const terms = { max_time: "5m0s", verify: ["true\ntrue"] };
  await belay.call("POST /schedules", { name: "notes", replace: true, cron: never, prompt: "Other", ...terms });
  await expect(row).toContainText("Other");
  await answer(page, "Edit notes", { "What should each run do?": "Ask me" });
  expect((await belay.call<Schemas["Scheduled"]>("GET /schedules/notes")).terms).toEqual(terms);

  model.script("Ask me", tool("ask", { question: "Which?" }));
  await button(page, "Run now notes").click();
  await expect(row).toContainText("Needs input");
  await expect(button(page, "Run now notes")).toBeDisabled();
  await button(page, "Pause notes").click();
  await expect(row).toContainText("Paused");
  await button(page, "Earlier runs").click();
  await expect(row).toContainText("Verified");
  await audit(page, "schedules");
  await row.getByRole("link", { name: "Verified" }).click();
  await expect(state(page)).toHaveText("Verified");

  await page.getByRole("link", { name: "Schedules" }).click();
  await answer(page, "Remove notes");
  await expect(page.getByText("No schedules yet")).toBeVisible();
});

const test = base.extend<{ telegram: Telegram }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads what a fixture needs from this pattern
  telegram: async ({}, use) => {
    const telegram = new Telegram();
    await use(telegram);
    telegram.close();
  },
  prepare: ({ telegram }, use) => use({ run: async ({ env }) => void Object.assign(env, await telegram.listen()) }),
});

test("a chat account is paired, gets a schedule's result and is unpaired", async ({ page, model, telegram }) => {
  await page.goto("/settings/chat");
  await expect(rows(page, "Services")).toContainText("@belay_bot");
  await submit(page, "Pair an account");
  const code = page.getByLabel("Send this to the bot");
  await expect(code).toHaveValue(/^!pair /);
  await audit(page, "chat-code");
  telegram.say(await code.inputValue());
  await expect(dialog(page)).toContainText("Ada is paired.");
  await button(page, "Done").click();
  await expect(rows(page, "Your accounts")).toContainText("Talks only");
  await button(page, "Edit Ada").click();
  await page.getByLabel("It may decide on approvals").check();
  await button(page, "Save").click();
  await expect(rows(page, "Your accounts")).toContainText("May approve");

  await page.getByRole("link", { name: "Schedules" }).click();
  await button(page, "Add a schedule").click();
  await page.getByLabel("Deliver the result to").selectOption("Your direct messages on Telegram");
  for (const [label, text] of Object.entries({ Name: "news", "What should each run do?": "Sum up", When: never })) {
    await page.getByLabel(label, { exact: true }).fill(text);
  }
  await button(page, "Add").click();
  model.script("Sum up", "All is quiet.", "Still quiet.");
  await button(page, "Run now news").click();
  await expect.poll(() => telegram.sent.join()).toContain("All is quiet.");

  telegram.blocked = true;
  await button(page, "Run now news").click();
  await page.getByRole("link", { name: "Chat", exact: true }).click();
  await expect(rows(page, "Not delivered").first()).toContainText("bot was blocked");
  await audit(page, "chat");
  await answer(page, "Unpair Ada");
  await expect(page.getByText("No account is paired yet.")).toBeVisible();
});
