const { LiteSVM } = require("litesvm");

const { openIn } = require("./vault.cjs");

test("only the owner sets the limit", () => {
  const { owner, stranger, succeeds } = openIn(new LiteSVM());
  expect(succeeds("set_limit", owner, 7n)).toBe(true);
  expect(succeeds("set_limit", stranger, 8n)).toBe(false);
});
