/// A chain that verifies no signature, so that a test needs no private key.
struct Chain(LiteSVM);

impl Chain {
    fn new() -> Self {
        let svm = LiteSVM::new().with_sigverify(false).with_blockhash_check(false);
        let mut svm = svm.with_transaction_history(0).with_log_bytes_limit(None);
        svm.airdrop(&key(FEE_PAYER), 1_000_000_000).unwrap();
        Self(svm)
    }

    fn load(&mut self, address: Pubkey, program: &[u8]) {
        // Only later versions of LiteSVM return a result.
        #[allow(clippy::let_unit_value)]
        let _ = self.0.add_program(address, program);
    }

    fn fund(&mut self, address: Pubkey, lamports: u64) {
        self.set(address, Pubkey::default(), lamports, &[]);
    }

    fn set(&mut self, address: Pubkey, owner: Pubkey, lamports: u64, data: &[&[u8]]) {
        let mut account = self.0.get_account(&key(FEE_PAYER)).unwrap();
        (account.owner, account.lamports, account.data) = (owner, lamports, data.concat());
        self.0.set_account(address, account).unwrap();
    }

    fn set_clock(&mut self, slot: u64, epoch: u64, unix_timestamp: i64) {
        let address = key("SysvarC1ock11111111111111111111111111111111");
        let mut clock = self.0.get_account(&address).unwrap();
        clock.data[..8].copy_from_slice(&slot.to_le_bytes());
        clock.data[16..24].copy_from_slice(&epoch.to_le_bytes());
        clock.data[32..].copy_from_slice(&unix_timestamp.to_le_bytes());
        self.0.set_account(address, clock).unwrap();
    }

    /// Sends one transaction with the most compute. An error comes with the logs.
    fn send(&mut self, calls: &[Instruction]) -> Result<(), String> {
        let budget = key("ComputeBudget111111111111111111111111111111");
        let most_compute = call(budget, &[], &[&[2], &1_400_000_u32.to_le_bytes()]);
        let calls = [calls, &[most_compute]].concat();
        let sent =
            self.0.send_transaction(Transaction::new_with_payer(&calls, Some(&key(FEE_PAYER))));
        sent.map(drop)
            .map_err(|failure| format!("{:?}\n{}", failure.err, failure.meta.logs.join("\n")))
    }

    fn lamports(&self, address: Pubkey) -> u64 {
        self.0.get_balance(&address).unwrap_or(0)
    }

    fn owner(&self, address: Pubkey) -> Pubkey {
        self.0.get_account(&address).unwrap_or_default().owner
    }

    fn data(&self, address: Pubkey) -> Vec<u8> {
        self.0.get_account(&address).filter(|account| account.lamports > 0).unwrap_or_default().data
    }

    #[track_caller]
    fn assert_holds(&self, address: Pubkey, offset: usize, expected: &[&[u8]]) {
        let expected = expected.concat();
        assert_eq!(self.data(address)[offset..][..expected.len()], expected);
    }
}

#[track_caller]
fn assert_fails(outcome: Result<(), String>, error: &str) {
    let failure = outcome.expect_err("the transaction went through");
    assert!(failure.contains(error), "{error} is not in:\n{failure}");
}

fn call(program_id: Pubkey, accounts: &[AccountMeta], data: &[&[u8]]) -> Instruction {
    Instruction { program_id, accounts: accounts.to_vec(), data: data.concat() }
}

fn readonly(address: Pubkey) -> AccountMeta {
    AccountMeta::new_readonly(address, false)
}

fn writable(address: Pubkey) -> AccountMeta {
    AccountMeta::new(address, false)
}

fn signer(account: AccountMeta) -> AccountMeta {
    AccountMeta { is_signer: true, ..account }
}

fn key(address: &str) -> Pubkey {
    address.parse().unwrap()
}

fn text(text: &str) -> Vec<u8> {
    [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat()
}

fn hex(digits: &str) -> Vec<u8> {
    let byte = |start| u8::from_str_radix(&digits[start..start + 2], 16).unwrap();
    (0..digits.len()).step_by(2).map(byte).collect()
}
