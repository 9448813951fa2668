import { execFileSync } from "node:child_process";
import { audit, button, expect, state, test, tool } from "./fixtures";

test("moved and deleted documents are told in plain words, applied and undone", async ({ page, belay }) => {
  belay.write({ "scan.pdf": "%PDF\0 one", "letters/draft.txt": "Dear all\n", "old.txt": "stale\n" });
  const command = "mkdir invoices && mv scan.pdf invoices/march.pdf && mv letters/draft.txt letters/final.txt && rm old.txt";
  const { id } = await belay.start("Sort my documents", tool("bash", { command }), "Sorted.");
  await page.goto(`/tasks/${id}`);
  await expect(page.getByText("This task had no checks")).toBeVisible();
  await expect(page.getByRole("tabpanel").getByRole("listitem")).toHaveText([
    /Moved scan.pdf from the top folder to invoices, as march.pdf/,
    /Renamed letters\/draft.txt to final.txt/,
    /Deleted old.txt/,
  ]);
  await expect(page.getByText("Applying deletes 1 file")).toBeVisible();

  await button(page, "Apply").click();
  await expect(page.getByRole("heading", { name: "Applied 3 changes to project" })).toBeVisible();
  expect(["old.txt", "letters/final.txt"].map((name) => belay.read(name))).toEqual([undefined, "Dear all\n"]);
  await audit(page, "applied");
  await button(page, "Undo").click();
  await expect(button(page, "Apply")).toBeVisible();
  expect(["old.txt", "letters/final.txt"].map((name) => belay.read(name))).toEqual(["stale\n", undefined]);
});

test("a conflict changes nothing, and a file that runs by itself needs a yes", async ({ page, belay }) => {
  belay.write({ "notes.txt": "base\n" });
  const { id } = await belay.start(
    "Set it up",
    tool("bash", { command: "echo theirs > notes.txt; echo 'export A=1' > .envrc" }),
    "Set up.",
  );
  await page.goto(`/tasks/${id}`);
  await expect(state(page)).toHaveText("Done");
  belay.write({ "notes.txt": "mine\n" });
  await button(page, "Apply").click();
  await expect(page.getByRole("alert")).toContainText("notes.txt");
  expect(belay.read("notes.txt")).toBe("mine\n");

  belay.write({ "notes.txt": "base\n" });
  await button(page, "Apply").click();
  await expect(page.getByRole("dialog")).toContainText(".envrc");
  expect(belay.read(".envrc")).toBeUndefined();
  await button(page, "Apply anyway").click();
  await expect(button(page, "Undo")).toBeVisible();
  expect(belay.read(".envrc")).toBe("export A=1\n");
});

test("a large change is shown when asked for, and goes to a branch", async ({ page, belay }) => {
  belay.write({ "a.txt": "a\n", "../.gitconfig": "[user]\nname = Test\nemail = test@example.org\n" });
  const git = (...args: string[]) => execFileSync("git", args, { cwd: belay.project, env: belay.env, encoding: "utf8" });
  for (const args of ["init -q", "add .", "commit -qm first"]) git(...args.split(" "));
  const { id } = await belay.start("Count far", tool("bash", { command: "seq 100001 130000 > numbers.txt" }), "Counted.");
  await page.goto(`/tasks/${id}`);
  await page.getByRole("button", { name: "Added numbers.txt" }).click();
  await expect(page.locator("code").first()).toHaveText("100001");
  await expect(page.locator("code")).toHaveCount(500);

  await button(page, "Other ways to apply").click();
  await page.getByRole("menuitem", { name: "Commit to a new branch" }).click();
  await page.getByRole("textbox", { name: "Branch" }).fill("numbers");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Committed to the branch numbers")).toBeVisible();
  expect(git("diff", "--name-only", "HEAD", "numbers")).toBe("numbers.txt\n");
  expect(belay.read("numbers.txt")).toBeUndefined();
});

test("a task with no folder offers its patch, as there is nothing to apply it to", async ({ page, belay }) => {
  const { id } = await belay.start({ prompt: "Draft it", dir: undefined }, tool("write", { path: "draft.txt", content: "hi" }), "Drafted.");
  await page.goto("/");
  await page.getByText("scratch · Drafted.").click();
  const saved = page.waitForEvent("download");
  await button(page, "Download the patch").click();
  expect((await saved).suggestedFilename()).toBe(`${id}.patch`);
  await expect(button(page, "Apply")).toBeHidden();
});
