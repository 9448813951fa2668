import type { Page } from "@playwright/test";
import { execFileSync } from "node:child_process";
import type { Task } from "@/api/client";
import { program } from "./belay";
import { audit, button, expect, state, tab, test, tool } from "./fixtures";

async function choose(page: Page, option: string, value: string) {
  await page.getByRole("button", { name: new RegExp(`^${option}(:|$)`) }).click();
  await page.getByRole("menuitemradio", { name: value }).click();
}

test("a plan is asked for, accepted and carried out", async ({ page, belay, model }) => {
  model.script("Add a note", "I would write note.txt.", tool("write", { path: "note.txt", content: "hi" }), "Written.");
  await page.goto("/");
  await choose(page, "Mode", "Plan");
  await choose(page, "Effort", "High");
  await page.getByLabel("What should Belay do?").fill("Add a note");
  await button(page, "Start the task").click();
  await expect(page.getByRole("group", { name: "The plan is ready" })).toBeVisible();
  const task = () => belay.call<Task>(`GET ${new URL(page.url()).pathname}`);
  expect(await task()).toMatchObject({ mode: "plan", effort: "high" });
  await audit(page, "plan");

  await choose(page, "Effort", "Low");
  await expect(button(page, "Effort: Low")).toBeVisible();
  await button(page, "Accept, and apply as it goes").click();
  await expect(page.getByText("Written.")).toBeVisible();
  await expect(state(page)).toHaveText("Done");
  expect(await task()).toMatchObject({ mode: "live", effort: "low", applied: [{ path: "note.txt" }] });
  await tab(page, "Activity").click();
  await expect(page.getByText("Mode set to Live")).toBeVisible();
});

test("a blocked task goes on with another model, and is exported", async ({ page, belay, model }) => {
  const { id } = await belay.start("Say hello");
  await page.goto(`/tasks/${id}`);
  await expect(state(page)).toHaveText("Blocked");
  model.script("Say hello", "Hello.");
  await choose(page, "Model", "scripted-mini");
  await expect(page.getByText("Model set to openai-compatible/scripted-mini")).toBeVisible();
  await button(page, "Try again").click();
  await expect(state(page)).toHaveText("Done");
  expect(JSON.parse(model.requests.at(-1)!)).toMatchObject({ model: "scripted-mini" });

  await button(page, "More actions").click();
  const [archive] = await Promise.all([page.waitForEvent("download"), page.getByRole("menuitem", { name: "Export" }).click()]);
  await belay.call(`DELETE /tasks/${id}`);
  execFileSync(program, ["import", await archive.path()], { env: belay.env, cwd: belay.project });
  await page.goto(`/tasks/${id}?tab=activity`);
  await expect(page.getByText("Imported from an archive")).toBeVisible();
});

test("a pull request is a link, if its address is a page's", async ({ page, belay }) => {
  const task = await belay.settled((await belay.start("Fix it", "Fixed.")).id);
  const link = page.getByRole("link", { name: "Pull request #7" });
  // There is no GitHub here, so the summary is given an address on its way.
  async function show(pull_request: string) {
    const json = { ...task, seq: task.seq + 1, upstream: { branch: "fix", commit: "abc", number: 7, pull_request } };
    await page.route(`**/api/v1/tasks/${task.id}`, (route) => route.fulfill({ json }));
    await page.goto(`/tasks/${task.id}`);
    await expect(state(page)).toHaveText("Done");
  }
  await show("https://git.example.org/a/b/pull/7");
  await expect(link).toHaveAttribute("href", "https://git.example.org/a/b/pull/7");
  await show("file:///a/b/pull/7");
  await expect(link).toBeHidden();
});

test("a toast is whole on a phone, also as it is turned", async ({ page }) => {
  await page.setViewportSize({ width: 844, height: 390 });
  await page.goto("/admin/policy");
  await button(page, "Save").click();
  const toast = page.locator("[data-sonner-toast]");
  await toast.hover(); // which keeps it there
  await page.setViewportSize({ width: 390, height: 844 });
  expect(await toast.boundingBox()).toMatchObject({ x: 16, width: 358 });
});
