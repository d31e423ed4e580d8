//! A module for the test build's copy of LiteSVM: it captures transactions, and replays others.
//!
//! It has to compile in every version from 0.6, so it lets the compiler infer the type of an address.

mod wire;

use std::io::{stdin, stdout};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, path::Path};

use solana_instruction::{AccountMeta, Instruction};
use solana_message::{Message, VersionedMessage};
use solana_sdk_ids::{bpf_loader_upgradeable, native_loader, sysvar};
use solana_transaction::versioned::VersionedTransaction;

use self::wire::*;
use crate::LiteSVM;
use crate::types::TransactionResult;

/// A test that sends more is a loop or a fuzzer, whose first calls show enough.
const MOST_CALLS: usize = 200;
const MOST_BYTES: usize = 32 << 20;
/// The part of a ProgramData account that comes before the program.
const PROGRAM_DATA_HEADER: usize = 45;

static CALLS: AtomicUsize = AtomicUsize::new(0);
static BYTES: AtomicUsize = AtomicUsize::new(0);

impl LiteSVM {
    /// Submits a signed transaction.
    pub fn send_transaction(&mut self, tx: impl Into<VersionedTransaction>) -> TransactionResult {
        let tx: VersionedTransaction = tx.into();
        let Some((file, mut call)) = self.start_capture(&tx) else {
            return self.send_uncaptured(tx);
        };
        let result = self.send_uncaptured(tx);
        call.succeeded = result.is_ok();
        call.after = call.before.iter().map(|account| self.read(account.address)).collect();
        BYTES.fetch_add(
            call.after.iter().map(|account| 2 * account.data.len()).sum(),
            Ordering::Relaxed,
        );
        // A capture that is lost costs only a witness.
        let file = fs::OpenOptions::new().create(true).append(true).open(file);
        let _ = file.and_then(|mut file| send(&call, &mut file));
        result
    }

    fn start_capture(&self, tx: &VersionedTransaction) -> Option<(std::ffi::OsString, Call)> {
        let (file, programs) = (env::var_os(CALLS_VARIABLE)?, env::var_os(PROGRAMS_VARIABLE)?);
        if CALLS.fetch_add(1, Ordering::Relaxed) >= MOST_CALLS
            || BYTES.load(Ordering::Relaxed) > MOST_BYTES
        {
            return None;
        }
        let sanitized = self.sanitize_transaction_no_verify_inner(tx.clone()).ok()?;
        let message = sanitized.message();
        let keys = Vec::from_iter(message.account_keys().iter().map(|key| key.to_bytes()));
        let meta = |index: &u8| Meta {
            address: keys[*index as usize],
            signs: message.is_signer(*index as usize),
            is_writable: message.is_writable(*index as usize),
        };
        let instructions = message.instructions().iter().map(|compiled| wire::Instruction {
            program: keys[compiled.program_id_index as usize],
            accounts: compiled.accounts.iter().map(meta).collect(),
            data: compiled.data.clone(),
        });
        let before = Vec::from_iter(keys.iter().map(|key| self.read(*key)));
        let is_program = |account: &&Account| {
            account.is_fixed
                && ![native_loader::ID.to_bytes(), sysvar::ID.to_bytes()].contains(&account.owner)
        };
        for account in before.iter().filter(is_program) {
            let name = String::from_iter(account.address.iter().map(|byte| format!("{byte:02x}")));
            let path = Path::new(&programs).join(name);
            if !path.exists() {
                fs::write(path, self.program_bytes(account.address)?).ok()?;
            }
        }
        let clock = self.get_account(&sysvar::clock::ID)?.data;
        let number = |start: usize| u64::take(&mut clock.get(start..)?);
        let clock = Clock { slot: number(0)?, epoch: number(16)?, time: number(32)? };
        let transaction = Transaction { clock, instructions: instructions.collect() };
        // The second half of a keypair is its public key.
        let vm = u64::take(&mut &self.airdrop_kp[32..])?;
        Some((file, Call { vm, transaction, before, ..Call::default() }))
    }

    fn read(&self, address: Key) -> Account {
        use solana_account::ReadableAccount;
        let account =
            self.accounts.get_account(&address.into()).filter(|account| account.lamports() > 0);
        let Some(account) = account else { return Account { address, ..Account::default() } };
        let is_fixed = account.executable() || *account.owner() == sysvar::ID;
        let kept = match *account.owner() == bpf_loader_upgradeable::ID {
            _ if is_fixed => 0,
            true => PROGRAM_DATA_HEADER.min(account.data().len()),
            false => account.data().len(),
        };
        let (owner, data) = (account.owner().to_bytes(), account.data()[..kept].to_vec());
        Account { address, owner, lamports: account.lamports(), is_fixed, data }
    }

    fn program_bytes(&self, address: Key) -> Option<Vec<u8>> {
        let program = self.get_account(&address.into())?;
        if program.owner != bpf_loader_upgradeable::ID {
            return Some(program.data);
        }
        let holder = self.get_account(&Key::take(&mut program.data.get(4..)?)?.into())?;
        holder.data.get(PROGRAM_DATA_HEADER..).map(Vec::from)
    }

    fn answer(&mut self, request: Request) -> Response {
        let mut response = Response::default();
        for Program { address, bytes, compile } in request.programs {
            if self.program_bytes(address).is_some_and(|present| present == bytes) {
                response.present.push(address);
                continue;
            }
            if compile {
                env::remove_var(INTERPRET_VARIABLE);
            }
            // Some versions take any `Into` of an address, which leaves its type open.
            let [id, _] = [address.into(), sysvar::ID];
            // A program that does not load fails the calls that need it.
            let _ = self.add_program(id, &bytes);
            env::set_var(INTERPRET_VARIABLE, "1");
        }
        for Account { address, owner, lamports, is_fixed, data } in request.accounts.iter().cloned()
        {
            if !is_fixed && !self.read(address).is_fixed {
                let owner = owner.into();
                let account = solana_account::Account {
                    lamports,
                    data,
                    owner,
                    executable: false,
                    rent_epoch: 0,
                };
                let _ = self.set_account(address.into(), account);
            }
        }
        for transaction in request.transactions {
            self.set_time(&transaction.clock);
            let (logs, error) = match self.send_uncaptured(unsigned(transaction, request.payer)) {
                Ok(success) => (success.logs, None),
                Err(failure) => (failure.meta.logs, Some(format!("{:?}", failure.err))),
            };
            response.logs = logs.join("\n");
            if let Some(error) = error {
                response.error = error;
                break;
            }
            response.succeeded += 1;
        }
        response.accounts =
            request.accounts.iter().map(|account| self.read(account.address)).collect();
        response
    }

    fn set_time(&mut self, clock: &Clock) {
        let Some(mut account) = self.get_account(&sysvar::clock::ID) else { return };
        for (start, number) in [(0, clock.slot), (16, clock.epoch), (32, clock.time)] {
            account.data[start..start + 8].copy_from_slice(&number.to_le_bytes());
        }
        let _ = self.set_account(sysvar::clock::ID, account);
    }
}

fn unsigned(transaction: Transaction, payer: Key) -> VersionedTransaction {
    let meta = |meta: Meta| AccountMeta {
        pubkey: meta.address.into(),
        is_signer: meta.signs,
        is_writable: meta.is_writable,
    };
    let instructions =
        Vec::from_iter(transaction.instructions.into_iter().map(|instruction| Instruction {
            program_id: instruction.program.into(),
            accounts: instruction.accounts.into_iter().map(meta).collect(),
            data: instruction.data,
        }));
    let message = Message::new(&instructions, Some(&payer.into()));
    let signatures = vec![Default::default(); message.header.num_required_signatures.into()];
    VersionedTransaction { signatures, message: VersionedMessage::Legacy(message) }
}

/// Runs before `main`, which belongs to the tests.
#[used]
#[cfg_attr(target_os = "macos", link_section = "__DATA,__mod_init_func")]
#[cfg_attr(not(target_os = "macos"), link_section = ".init_array")]
static SERVE: extern "C" fn() = serve;

extern "C" fn serve() {
    if env::var_os(REPLAY_VARIABLE).is_none() {
        return;
    }
    env::set_var(INTERPRET_VARIABLE, "1");
    let fresh = || {
        let svm = LiteSVM::new().with_sigverify(false).with_blockhash_check(false);
        svm.with_transaction_history(0).with_log_bytes_limit(None)
    };
    let mut vms = std::collections::HashMap::new();
    while let Some(request) = receive::<Request>(&mut stdin().lock()) {
        if request.reset {
            vms.remove(&request.vm);
        }
        let response = vms.entry(request.vm).or_insert_with(fresh).answer(request);
        if send(&response, &mut stdout().lock()).is_err() {
            break;
        }
    }
    std::process::exit(0);
}
