import type { Locator, Page } from "@playwright/test";
import type { Schemas, Task } from "@/api/client";
import type { Belay } from "./belay";
import { audit, test as base, button, expect, Gate, state, tab, tool } from "./fixtures";
import type { Reply } from "./model";
import { Shop } from "./shop";
import { answer, dialog, rows, submit } from "./steps";

const test = base.extend<{ shop: Shop }>({
  shop: async ({ belay }, use) => {
    const shop = new Shop();
    await shop.listen();
    await use(shop);
    shop.close();
    // The browser of a task that still waits would outlive the server.
    for (const { id, state } of (await belay.call<{ tasks: Task[] }>("GET /tasks")).tasks) {
      if (state !== "done") await belay.call(`POST /tasks/${id}/cancel`).then(() => belay.settled(id));
    }
  },
});

const browser = (name: string, args: object = {}) => tool("call_tool", { name: `browser/${name}`, arguments: args });
const open = (shop: Shop, path: string) => browser("open", { url: `http://localhost:${shop.port}${path}` });
const visit = (belay: Belay, shop: Shop, prompt: string, ...replies: Reply[]) => belay.start({ prompt, forward: [shop.port] }, ...replies);

const control = (page: Page) => page.getByRole("status", { name: "Control" });
const screen = (page: Page) => page.getByRole("img", { name: "The screen, live" });
const widthOf = (picture: Locator) => picture.evaluate((image: HTMLImageElement) => image.naturalWidth);

/** Takes control, and gives the means to find a place of the screen on this page. */
async function take(page: Page) {
  await expect(screen(page)).toHaveAttribute("width", "1280");
  await button(page, "Take control").click();
  await expect(control(page)).toHaveText("You have control");
  const { x, y, width, height } = (await screen(page).boundingBox())!;
  expect(width / height).toBeCloseTo(1280 / 720, 1);
  return (across: number, down: number) => [x + across * width, y + down * height] as const;
}

test("a person signs in for the model, which learns nothing of it, and keeps the profile", async ({ page, belay, model, shop }) => {
  const asking = browser("hand_over", { reason: "Sign in to the shop." });
  const { id } = await visit(belay, shop, "Fetch my invoice", open(shop, "/login"), asking, browser("view"), browser("network"), "Here.");
  await page.goto(`/tasks/${id}`);
  await page.getByRole("link", { name: "Open the browser" }).click();
  await expect(control(page)).toHaveText("The agent waits for you");
  const at = await take(page);
  const keyboard = page.getByRole("textbox", { name: "Type on the screen" });

  await page.mouse.move(...at(0.4, 0.8));
  await page.mouse.wheel(0, 200);
  await page.mouse.dblclick(...at(0.9, 0.8));
  await page.mouse.move(...at(0.11, 0.6));
  await page.mouse.down();
  await page.mouse.move(...at(1.01, 0.6), { steps: 5 }); // past the edge
  await page.mouse.up();
  await expect.poll(() => shop.requests).toEqual(expect.arrayContaining(["/scrolled", "/twice", "/slid?100"]));

  await page.mouse.click(...at(0.6, 0.15));
  await page.keyboard.press("Control+a");
  const ime = await page.context().newCDPSession(page);
  await ime.send("Input.imeSetComposition", { text: "zhang", selectionStart: 5, selectionEnd: 5 });
  await page.keyboard.press("ArrowDown"); // which is the input method's
  await ime.send("Input.insertText", { text: "张三" });
  await page.keyboard.press("Tab");
  await page.keyboard.type("Tr0ub4dor&x");
  await page.keyboard.press("Backspace");
  await page.context().grantPermissions(["clipboard-write", "clipboard-read"]);
  await page.evaluate(() => navigator.clipboard.writeText(" 电池 staple"));
  await page.keyboard.press("Control+v");
  await expect(keyboard).toHaveValue("");
  await audit(page, "screen-takeover");
  await page.keyboard.press("Enter");
  await expect.poll(() => shop.requests).toContain("/enter user=张三&word=Tr0ub4dor& 电池 staple");
  await page.keyboard.press("Shift+Tab");
  await expect(button(page, "Type")).toBeFocused();

  await submit(page, "Keep the sign-in…", { Name: "My Shop" });
  await expect(dialog(page).getByRole("alert")).toContainText("you still have control");
  await dialog(page).getByLabel("Name").fill("shop");
  await button(page, "Keep and hand back").click();
  await expect(state(page)).toHaveText("Done");
  await tab(page, "Activity").click();
  await expect(page.getByText("Control of the browser was handed back, and its profile kept as shop")).toBeVisible();
  const journal = JSON.stringify(await belay.call<Schemas["History"]>(`GET /tasks/${id}/history`));
  expect(journal).toMatch(/"created".*"took-over".*"handed-back"/);
  expect([journal, belay.log, ...model.requests].join()).not.toMatch(/Tr0ub|staple|电池/);

  belay.write({ "../belay/config.yaml": `forward: [${shop.port}]` });
  model.script("Look at my account", open(shop, "/account"), "Seen.");
  await page.goto("/");
  await button(page, "Browser profile").click();
  await page.getByRole("menuitemradio", { name: "shop" }).click();
  await page.getByLabel("What should Belay do?").fill("Look at my account");
  await audit(page, "composer-profile");
  await button(page, "Start the task").click();
  await expect(state(page)).toHaveText("Done");
  expect(model.requests.at(-1)).toContain("Signed in: true");

  await page.getByRole("link", { name: "Browser profiles" }).click();
  await expect(rows(page, "Kept profiles")).toHaveCount(1);
  await audit(page, "profiles");
  await answer(page, "Forget shop");
  await expect(page.getByText("None is kept")).toBeVisible();
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });

  test("a person takes a running task's browser by touch, and nothing is kept", async ({ page, belay, shop }) => {
    const gate = new Gate();
    const { id } = await visit(belay, shop, "Look around", open(shop, "/login"), [gate, browser("view")], "Seen.");
    await page.goto(`/tasks/${id}?tab=browser`);
    await expect(page.getByText(`:${shop.port}/login`).first()).toBeVisible();
    await expect(control(page)).toHaveText("The agent has control");
    const at = await take(page);
    gate.open();

    const other = await page.context().newPage();
    await other.goto(page.url());
    await expect(control(other)).toContainText("has control in another window");
    await button(other, "Take control").click();
    await expect(other.getByRole("alert")).toHaveText("somebody else has control");
    await other.close();

    const finger = await page.context().newCDPSession(page);
    async function swipe(rest: number, ...path: (readonly [number, number])[]) {
      const began = Date.now() / 1000;
      for (const [i, [x, y]] of path.entries()) {
        const type = i ? "touchMove" : "touchStart";
        await finger.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y }], timestamp: began + (i && rest) });
      }
      await finger.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    }
    await swipe(0.5, at(0.11, 0.6), at(0.4, 0.6), at(0.9, 0.6));
    await swipe(0.05, at(0.9, 0.9), at(0.9, 0.6), at(0.9, 0.3));
    await expect.poll(() => shop.requests).toEqual(expect.arrayContaining(["/slid?100", "/scrolled"]));

    // Such a keyboard composes every word, and a tap on the next field ends it.
    await page.touchscreen.tap(...at(0.6, 0.15));
    await button(page, "Type").tap();
    await finger.send("Input.imeSetComposition", { text: "room", selectionStart: 4, selectionEnd: 4 });
    await page.touchscreen.tap(...at(0.2, 0.3));
    await page.keyboard.insertText("sesame");
    await audit(page, "screen-touch");
    await page.touchscreen.tap(...at(0.4, 0.45));
    await expect.poll(() => shop.requests).toContain("/enter user=guestroom&word=sesame");

    await expect(state(page)).toHaveText("Running");
    await button(page, "Hand back").tap();
    await expect(state(page)).toHaveText("Done");
    await expect(page.getByText("There is nothing on the screen")).toBeVisible();
    expect(await belay.call("GET /profiles")).toEqual({ profiles: [] });
  });
});

test("a purchase is approved by its picture, and the actions are replayed after a crash", async ({ page, belay, shop }) => {
  shop.stalls = true;
  const steps = [
    browser("type", { ref: "e1", text: "2" }),
    browser("select", { ref: "e3", option: "Green" }),
    browser("click", { ref: "e2" }),
  ];
  const { id } = await visit(belay, shop, "Order two ropes", open(shop, "/cart"), ...steps, "It may have been ordered.");
  const target = page.getByRole("img", { name: "The screen, with the target marked" });
  await page.goto("/");
  await expect.poll(() => widthOf(target)).toBeGreaterThan(600);
  await audit(page, "inbox-approval");
  await target.click();
  await expect(page.getByRole("group", { name: "Approval needed" })).toContainText('"Quantity" = "2"');
  await audit(page, "screen-approval");
  await target.click();
  await expect.poll(() => widthOf(dialog(page).getByRole("img"))).toBeGreaterThan(600);
  await button(page, "Close").click();
  expect(shop.requests).not.toContain("/ordered n=2");
  await button(page, "Allow once").click();
  await expect.poll(() => shop.requests).toContain("/ordered n=2");
  await belay.stop("SIGKILL");
  await belay.serve();
  await expect(state(page)).toHaveText("Done");

  await page.clock.install();
  await page.goto(`/tasks/${id}?tab=replay`);
  await expect(rows(page, "Actions")).toHaveText([/open/, /type.*Quantity/, /Colour.*Refused/, /Buy.*Outcome unknown/]);
  const still = (n: number) => page.getByRole("region", { name: `Action ${n} of 4` });
  const [picture, mark] = [page.getByRole("img", { name: "Screenshot" }), page.getByRole("img", { name: "Target" })];
  await expect.poll(() => widthOf(picture)).toBeGreaterThan(600);
  await expect(mark).toBeHidden();
  await button(page, "Next").click();
  await expect(still(2)).toContainText("with its target");
  await button(page, "Next").click();
  await expect(still(2)).toContainText("The screen after it");
  await rows(page, "Actions").nth(2).click();
  await expect(still(3)).toContainText("Nothing happened");

  await button(page, "Play").click();
  await page.clock.runFor(10_000);
  await expect(still(4)).toContainText("It may have happened, and is not repeated");
  await expect(button(page, "Play")).toBeVisible();
  await expect.poll(() => widthOf(picture)).toBeGreaterThan(600);
  const [whole, marked] = [(await picture.boundingBox())!, (await mark.boundingBox())!];
  expect((marked.x + marked.width / 2 - whole.x) / whole.width).toBeCloseTo(0.4, 2);
  expect((marked.y + marked.height / 2 - whole.y) / whole.height).toBeCloseTo(0.45, 2);
  await audit(page, "screen-replay");
});
