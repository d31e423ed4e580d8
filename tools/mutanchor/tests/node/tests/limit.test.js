const { startAnchor } = require("solana-bankrun");

const { LIMIT, call } = require("./vault.cjs");

test("a withdrawal over the limit is refused", async () => {
  const { banksClient, lastBlockhash, payer } = await startAnchor(".", [], []);
  const send = (name, ...numbers) =>
    banksClient.processTransaction(call(lastBlockhash, name, payer, payer, ...numbers));
  await send("open", LIMIT, 0n);
  await send("deposit", 5n * LIMIT);
  await expect(send("withdraw", LIMIT + 1n)).rejects.toBeDefined();
});
