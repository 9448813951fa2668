import { audit, expect, test } from "./fixtures";

test("the theme and the language are chosen, and kept", async ({ page }) => {
  await page.goto("/");
  await expect(page.getByRole("heading", { name: "Inbox" })).toBeVisible();
  await audit(page, "inbox-empty");
  await page.getByRole("button", { name: "Preferences" }).click();
  await page.getByRole("menuitemradio", { name: "Dark" }).click();
  await page.getByRole("button", { name: "Preferences" }).click();
  await page.getByRole("menuitemradio", { name: "简体中文" }).click();
  await expect(page.getByRole("heading", { name: "收件箱" })).toBeVisible();
  await expect(page.locator("html")).toHaveAttribute("lang", "zh");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("a phone has the navigation in a drawer", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto("/nowhere");
  await expect(page.getByText("There is no such page")).toBeVisible();
  await page.getByRole("button", { name: "Navigation" }).click();
  await page.getByRole("dialog").getByRole("link", { name: "Inbox" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.getByRole("heading", { name: "Inbox" })).toBeVisible();
});

test("scripts come compressed, unless the client cannot unpack them", async ({ page }) => {
  const script = /assets\/[^"]+\.js/.exec(await (await page.request.get("/")).text())![0];
  const get = (codings: string) => page.request.get(script, { headers: { "Accept-Encoding": codings } });
  const packed = await get("br, gzip");
  const text = await packed.text();
  expect(packed.headers()).toMatchObject({ "content-encoding": "gzip", vary: "Accept-Encoding" });
  expect(Number(packed.headers()["content-length"])).toBeLessThan(text.length / 2);
  for (const plain of [await get("identity"), await get("gzip;q=0")]) {
    expect(plain.headers()["content-encoding"]).toBeUndefined();
    expect(await plain.text()).toBe(text);
  }
});
