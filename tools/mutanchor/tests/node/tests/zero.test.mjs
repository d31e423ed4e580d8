import assert from "node:assert/strict";
import { test } from "node:test";

import { LiteSVM } from "litesvm";

import vault from "./vault.cjs";

test("a deposit of nothing is refused", () => {
  const { owner, succeeds } = vault.openIn(new LiteSVM());
  assert.ok(succeeds("deposit", owner, 1n));
  assert.ok(!succeeds("deposit", owner, 0n));
});
