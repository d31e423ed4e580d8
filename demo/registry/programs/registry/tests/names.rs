//! The registry's tests. They read the program from its path when they run.

use anchor_lang::error::ErrorCode;
use anchor_lang::prelude::{Clock, Pubkey};
use anchor_lang::solana_program::{instruction::Instruction, system_program};
use anchor_lang::{AccountDeserialize, Id, InstructionData, ToAccountMetas};
use litesvm::LiteSVM;
use registry::error::RegistryError;
use registry::state::{DAY, Entry, FIRST_TERM, MAX_RECORD_LEN, NAME_SEED};
use registry::{Memo, accounts, instruction};
use solana_keypair::Keypair;
use solana_signer::Signer;
use solana_transaction::Transaction;

fn program_path() -> String {
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/deploy/registry.so").to_owned()
}

/// The logs, as an error when the call failed.
type Outcome = Result<String, String>;

/// A chain on which the name "alice" is registered.
struct Registry {
    svm: LiteSVM,
    entry: Pubkey,
}

fn setup() -> (Registry, Keypair, Keypair) {
    let mut svm = LiteSVM::new();
    svm.add_program_from_file(registry::ID, program_path()).unwrap();
    let (owner, stranger) = (Keypair::new(), Keypair::new());
    for user in [&owner, &stranger] {
        svm.airdrop(&user.pubkey(), 10_000_000_000).unwrap();
    }
    let mut registry = Registry { svm, entry: address("alice") };
    registry.set_time(0);
    registry.register(&owner, "alice").unwrap();
    (registry, owner, stranger)
}

fn address(name: &str) -> Pubkey {
    Pubkey::find_program_address(&[NAME_SEED, name.as_bytes()], &registry::ID).0
}

impl Registry {
    fn send(
        &mut self,
        signer: &Keypair,
        accounts: impl ToAccountMetas,
        arguments: impl InstructionData,
    ) -> Outcome {
        let metas = accounts.to_account_metas(None);
        let calls = [Instruction::new_with_bytes(registry::ID, &arguments.data(), metas)];
        self.svm.expire_blockhash();
        let (payer, blockhash) = (signer.pubkey(), self.svm.latest_blockhash());
        let transaction =
            Transaction::new_signed_with_payer(&calls, Some(&payer), &[signer], blockhash);
        match self.svm.send_transaction(transaction) {
            Ok(meta) => Ok(meta.logs.join("\n")),
            Err(failure) => Err(failure.meta.logs.join("\n")),
        }
    }

    fn register(&mut self, owner: &Keypair, name: &str) -> Outcome {
        let accounts = accounts::Register {
            owner: owner.pubkey(),
            entry: address(name),
            system_program: system_program::ID,
        };
        self.send(owner, accounts, instruction::Register { name: name.into() })
    }

    fn set_record(&mut self, owner: &Keypair, record: &str) -> Outcome {
        let accounts = accounts::SetRecord {
            owner: owner.pubkey(),
            entry: self.entry,
            system_program: system_program::ID,
        };
        let record = record.into();
        self.send(owner, accounts, instruction::SetRecord { record })
    }

    fn announce(&mut self, owner: &Keypair, memo_program: Pubkey) -> Outcome {
        let accounts =
            accounts::Announce { owner: owner.pubkey(), entry: self.entry, memo_program };
        self.send(owner, accounts, instruction::Announce {})
    }

    fn transfer(&mut self, owner: &Keypair, new_owner: Pubkey) -> Outcome {
        let owned = accounts::Owned { owner: owner.pubkey(), entry: self.entry };
        self.send(owner, accounts::Transfer { owned }, instruction::Transfer { new_owner })
    }

    fn evict(&mut self, caller: &Keypair, owner: Pubkey) -> Outcome {
        let accounts = accounts::Evict { caller: caller.pubkey(), owner, entry: self.entry };
        self.send(caller, accounts, instruction::Evict {})
    }

    fn set_time(&mut self, unix_timestamp: i64) {
        let clock = self.svm.get_sysvar::<Clock>();
        self.svm.set_sysvar(&Clock { unix_timestamp, ..clock });
    }

    fn state(&self) -> Entry {
        let account = self.svm.get_account(&self.entry).unwrap();
        Entry::try_deserialize(&mut account.data.as_slice()).unwrap()
    }
}

#[track_caller]
fn assert_fails(outcome: Outcome, code: impl Into<u32>) {
    let logs = outcome.expect_err("the call went through");
    assert!(logs.contains(&format!("Error Number: {}.", code.into())), "{logs}");
}

#[test]
fn a_name_is_registered_once() {
    let (mut registry, owner, stranger) = setup();
    assert!(registry.register(&stranger, "alice").is_err());
    assert_eq!(registry.state().owner, owner.pubkey());
}

#[test]
fn a_name_is_lower_case() {
    let (mut registry, owner, _) = setup();
    assert_fails(registry.register(&owner, "Bob"), RegistryError::InvalidName);
}

#[test]
fn a_record_grows_the_entry_up_to_a_limit() {
    let (mut registry, owner, _) = setup();
    let longest = "x".repeat(MAX_RECORD_LEN);
    registry.set_record(&owner, &longest).unwrap();
    assert_eq!(registry.state().record, longest);
    assert_fails(registry.set_record(&owner, &(longest + "x")), RegistryError::RecordTooLong);
}

#[test]
fn a_stranger_cannot_set_the_record() {
    let (mut registry, _, stranger) = setup();
    assert_fails(registry.set_record(&stranger, "mine"), RegistryError::NotOwner);
}

#[test]
fn only_the_owner_transfers_a_name() {
    let (mut registry, owner, stranger) = setup();
    assert_fails(registry.transfer(&stranger, stranger.pubkey()), RegistryError::NotOwner);
    registry.transfer(&owner, stranger.pubkey()).unwrap();
    assert_eq!(registry.state().owner, stranger.pubkey());
}

#[test]
fn an_announcement_goes_to_the_memo_program() {
    let (mut registry, owner, _) = setup();
    registry.set_record(&owner, "hello").unwrap();
    let logs = registry.announce(&owner, Memo::id()).unwrap();
    assert!(logs.contains("alice=hello"), "{logs}");
    assert_fails(registry.announce(&owner, system_program::ID), ErrorCode::InvalidProgramId);
}

#[test]
fn an_expired_name_is_evicted_and_its_owner_repaid() {
    let (mut registry, owner, stranger) = setup();
    assert_fails(registry.evict(&stranger, owner.pubkey()), RegistryError::NotExpired);
    registry.set_time(FIRST_TERM + DAY);
    let balance = |registry: &Registry, address| registry.svm.get_balance(&address).unwrap();
    let together = balance(&registry, owner.pubkey()) + balance(&registry, registry.entry);
    registry.evict(&stranger, owner.pubkey()).unwrap();
    assert_eq!(balance(&registry, owner.pubkey()), together);
}
