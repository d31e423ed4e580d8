//! A chain with one open vault, and a call for each instruction.

// Each test file uses its own part of this module.
#![allow(dead_code)]

use anchor_lang::prelude::{Clock, Pubkey};
use anchor_lang::solana_program::{instruction::Instruction, system_program};
use anchor_lang::{AccountDeserialize, InstructionData, ToAccountMetas};
use litesvm::LiteSVM;
use solana_keypair::Keypair;
use solana_signer::Signer;
use solana_transaction::Transaction;
use vault::state::{VAULT_SEED, Vault};
use vault::{accounts, instruction};

pub const SOL: u64 = 1_000_000_000;
pub const LIMIT: u64 = 5 * SOL;
pub const UNLOCKS_AT: i64 = 1_000;

/// The failure, as the runtime words it.
pub type Outcome = Result<(), String>;

pub struct Chain {
    svm: LiteSVM,
    fee_payer: Keypair,
    owner_key: Keypair,
    stranger_key: Keypair,
    pub owner: Pubkey,
    pub stranger: Pubkey,
    pub vault: Pubkey,
}

impl Chain {
    /// Both users are funded, and neither has a vault.
    pub fn empty() -> Self {
        let program = include_bytes!(concat!(env!("CARGO_TARGET_TMPDIR"), "/../deploy/vault.so"));
        let mut svm = LiteSVM::new();
        svm.add_program(vault::ID, program).unwrap();
        let [fee_payer, owner_key, stranger_key] = [(); 3].map(|()| Keypair::new());
        for user in [&fee_payer, &owner_key, &stranger_key] {
            svm.airdrop(&user.pubkey(), 100 * SOL).unwrap();
        }
        let (owner, stranger) = (owner_key.pubkey(), stranger_key.pubkey());
        let (vault, _) = Pubkey::find_program_address(&[VAULT_SEED, owner.as_ref()], &vault::ID);
        Self { svm, fee_payer, owner_key, stranger_key, owner, stranger, vault }
    }

    /// The owner's vault is open and unlocked, and holds `balance`.
    pub fn with_vault(balance: u64) -> Self {
        let mut chain = Self::empty();
        chain.send(chain.open()).unwrap();
        if balance > 0 {
            chain.send(chain.deposit(chain.owner, balance)).unwrap();
        }
        chain.set_time(UNLOCKS_AT + 60);
        chain
    }

    pub fn open(&self) -> Instruction {
        call(
            accounts::Open {
                owner: self.owner,
                vault: self.vault,
                system_program: system_program::ID,
            },
            instruction::Open { limit: LIMIT, unlocks_at: UNLOCKS_AT },
        )
    }

    pub fn deposit(&self, depositor: Pubkey, amount: u64) -> Instruction {
        call(
            accounts::Deposit { depositor, vault: self.vault, system_program: system_program::ID },
            instruction::Deposit { amount },
        )
    }

    pub fn withdraw(&self, owner: Pubkey, amount: u64) -> Instruction {
        let vault = self.vault;
        call(accounts::Withdraw { owner, vault }, instruction::Withdraw { amount })
    }

    pub fn set_limit(&self, owner: Pubkey, limit: u64) -> Instruction {
        let vault = self.vault;
        call(accounts::SetLimit { owner, vault }, instruction::SetLimit { limit })
    }

    pub fn close(&self, owner: Pubkey) -> Instruction {
        let vault = self.vault;
        call(accounts::Close { owner, vault }, instruction::Close {})
    }

    /// Signs as whoever the instruction asks for. A third party pays the fee, so balances are exact.
    pub fn send(&mut self, call: Instruction) -> Outcome {
        let must_sign = |user: &&Keypair| {
            call.accounts.iter().any(|meta| meta.is_signer && meta.pubkey == user.pubkey())
        };
        let mut signers = vec![&self.fee_payer];
        signers.extend([&self.owner_key, &self.stranger_key].into_iter().filter(must_sign));
        self.svm.expire_blockhash();
        let transaction = Transaction::new_signed_with_payer(
            &[call],
            Some(&self.fee_payer.pubkey()),
            &signers,
            self.svm.latest_blockhash(),
        );
        let result = self.svm.send_transaction(transaction);
        result.map(drop).map_err(|failure| failure.err.to_string())
    }

    pub fn set_time(&mut self, unix_timestamp: i64) {
        let clock = self.svm.get_sysvar::<Clock>();
        self.svm.set_sysvar(&Clock { unix_timestamp, ..clock });
    }

    pub fn lamports(&self, address: Pubkey) -> u64 {
        self.svm.get_balance(&address).unwrap_or(0)
    }

    pub fn state(&self) -> Vault {
        let account = self.svm.get_account(&self.vault).unwrap();
        Vault::try_deserialize(&mut account.data.as_slice()).unwrap()
    }
}

fn call(accounts: impl ToAccountMetas, arguments: impl InstructionData) -> Instruction {
    Instruction::new_with_bytes(vault::ID, &arguments.data(), accounts.to_account_metas(None))
}

/// The same call, naming the same accounts, with nobody's signature.
pub fn unsigned(mut call: Instruction) -> Instruction {
    for meta in &mut call.accounts {
        meta.is_signer = false;
    }
    call
}

#[track_caller]
pub fn assert_fails(outcome: Outcome, code: impl Into<u32>) {
    let failure = outcome.expect_err("the call went through");
    let expected = format!("custom program error: {:#x}", code.into());
    assert!(failure.ends_with(&expected), "{failure}, not {expected}");
}
