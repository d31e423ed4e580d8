import assert from "node:assert/strict";

import { Chain } from "./chain";

const DAY = 86_400;

describe("renew", () => {
  it("adds the days to the term", async () => {
    const chain = await Chain.withName();
    const before = chain.expiry();
    assert.equal(await chain.renew(10), undefined);
    assert.equal(chain.expiry(), before + 10 * DAY);
  });

  it("refuses more than a year", async () => {
    const chain = await Chain.withName();
    assert.match((await chain.renew(400)) ?? "", /TermTooLong/);
  });

  it("refuses a stranger", async () => {
    const chain = await Chain.withName();
    assert.match((await chain.renew(10, chain.fundedKey())) ?? "", /NotOwner/);
  });
});
