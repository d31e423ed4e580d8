import { LiteSVM } from "litesvm";
import { expect, test } from "vitest";

import vault from "./vault.cjs";

test("a stranger cannot withdraw", () => {
  const { owner, stranger, succeeds } = vault.openIn(new LiteSVM());
  expect(succeeds("deposit", owner, 500n)).toBe(true);
  expect(succeeds("withdraw", stranger, 1n)).toBe(false);
});
