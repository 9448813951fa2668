import { defineConfig } from "@playwright/test";

// Only the test runner is used, and no browser. The limits only end a test that has failed.
export default defineConfig({
  forbidOnly: true,
  fullyParallel: true,
  workers: 2,
  reporter: "list",
  outputDir: "../test-results",
  timeout: 240_000,
  expect: { timeout: 60_000 },
});
