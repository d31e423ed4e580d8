// Transactions for the vault demo, for any VM.
const { createHash } = require("node:crypto");
const { getTransactionDecoder } = require("@solana/kit");
const web3 = require("@solana/web3.js");

const ID = new web3.PublicKey("Vau1t11111111111111111111111111111111111111");
const LIMIT = 1_000_000n;

function vaultOf(owner) {
  const seeds = [Buffer.from("vault"), owner.publicKey.toBuffer()];
  return web3.PublicKey.findProgramAddressSync(seeds, ID)[0];
}

/** Each instruction takes a signer, a vault and the system program, and then only numbers. */
function call(blockhash, name, signer, owner, ...numbers) {
  const discriminator = createHash("sha256").update(`global:${name}`).digest().subarray(0, 8);
  const transaction = new web3.Transaction().add({
    programId: ID,
    data: Buffer.concat([discriminator, Buffer.from(new BigUint64Array(numbers).buffer)]),
    keys: [
      { pubkey: signer.publicKey, isSigner: true, isWritable: true },
      { pubkey: vaultOf(owner), isSigner: false, isWritable: true },
      { pubkey: web3.SystemProgram.programId, isSigner: false, isWritable: false },
    ],
  });
  transaction.recentBlockhash = blockhash;
  transaction.sign(signer);
  return transaction;
}

/** An open vault in this LiteSVM. `succeeds` sends an instruction. */
function openIn(svm) {
  const [owner, stranger] = [web3.Keypair.generate(), web3.Keypair.generate()];
  svm.addProgramFromFile(ID.toBase58(), "target/deploy/vault.so");
  [owner, stranger].forEach((key) => svm.airdrop(key.publicKey.toBase58(), 10_000_000_000n));
  const succeeds = (name, signer, ...numbers) => {
    const bytes = call(svm.latestBlockhash(), name, signer, owner, ...numbers).serialize();
    return !("err" in svm.sendTransaction(getTransactionDecoder().decode(bytes)));
  };
  succeeds("open", owner, LIMIT, 0n);
  return { owner, stranger, succeeds };
}

module.exports = { LIMIT, call, openIn };
