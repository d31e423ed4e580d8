import { Program, type Provider } from "@anchor-lang/core";
import { address, getTransactionDecoder, lamports } from "@solana/kit";
import { Keypair, PublicKey, Transaction, type TransactionInstruction } from "@solana/web3.js";
import { FailedTransactionMetadata, LiteSVM } from "litesvm";

import idl from "../target/idl/registry.json";
import type { Registry } from "../target/types/registry";

// Building an instruction needs no connection.
export const program = new Program<Registry>(idl, {} as Provider);

/** A chain with the registry on it, and one name in that. */
export class Chain {
  readonly svm = new LiteSVM();
  readonly owner = this.fundedKey();
  readonly entry = PublicKey.findProgramAddressSync(
    [Buffer.from("name"), Buffer.from("alice")],
    program.programId,
  )[0];

  static async withName(): Promise<Chain> {
    const chain = new Chain();
    chain.svm.addProgramFromFile(address(idl.address), "target/deploy/registry.so");
    const register = program.methods.register("alice").accounts({ owner: chain.owner.publicKey });
    const error = chain.send(await register.instruction(), chain.owner);
    if (error) {
      throw new Error(error);
    }
    return chain;
  }

  fundedKey(): Keypair {
    const key = Keypair.generate();
    this.svm.airdrop(address(key.publicKey.toBase58()), lamports(10_000_000_000n));
    return key;
  }

  /** The logs, if the instruction fails. */
  send(instruction: TransactionInstruction, signer: Keypair): string | undefined {
    const transaction = new Transaction().add(instruction);
    transaction.recentBlockhash = this.svm.latestBlockhash();
    transaction.sign(signer);
    const outcome = this.svm.sendTransaction(getTransactionDecoder().decode(transaction.serialize()));
    return outcome instanceof FailedTransactionMetadata ? outcome.meta().logs().join("\n") : undefined;
  }

  async renew(days: number, signer: Keypair = this.owner): Promise<string | undefined> {
    const owned = { owner: signer.publicKey, entry: this.entry };
    return this.send(await program.methods.renew(days).accountsStrict({ owned }).instruction(), signer);
  }

  expiry(): number {
    const account = this.svm.getAccount(address(this.entry.toBase58()));
    const data = Buffer.from(account.exists ? account.data : []);
    return program.coder.accounts.decode("entry", data).expiresAt.toNumber();
  }
}
