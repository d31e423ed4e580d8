//! A chain with a market on it, in each stage of its life.

use anchor_lang::AccountDeserialize;
use anchor_lang::prelude::{Clock, Pubkey};
use anchor_lang::solana_program::instruction::Instruction;
use anchor_lang::solana_program::system_instruction::create_account;
use anchor_spl::token::{self, Mint, TokenAccount, spl_token};
use lending::math::ONE;
use lending::state::*;
use litesvm::LiteSVM;
use solana_signer::Signer;
use solana_transaction::Transaction;

use crate::calls::*;

const SOL: u64 = 1_000_000_000;
pub const START: i64 = 1_700_000_000;
/// What each user has of each mint at first.
pub const FUNDS: u64 = 10_000_000;
pub const TERMS: Terms = Terms {
    loan_to_value: 5_000,
    liquidation_threshold: 8_000,
    liquidation_bonus: 1_000,
    base_rate: 1_000,
    slope: 0,
    fee: 2_000,
    supply_cap: 2_000_000,
    borrow_cap: 1_500_000,
};

/// The failure, as the runtime words it.
pub type Outcome = Result<(), String>;

pub struct Chain(LiteSVM);

impl Chain {
    /// Users with SOL, and two mints.
    pub fn empty() -> Self {
        let program = include_bytes!(concat!(env!("CARGO_TARGET_TMPDIR"), "/../deploy/lending.so"));
        let mut chain = Self(LiteSVM::new());
        chain.0.add_program(lending::ID, program).unwrap();
        for user in [FEE_PAYER, ADMIN, ALICE, BOB] {
            chain.0.airdrop(&user.key(), 100 * SOL).unwrap();
        }
        chain.set_time(START);
        [GOLD, CASH].into_iter().for_each(|asset| chain.create_mint(asset));
        chain
    }

    pub fn with_market() -> Self {
        let mut chain = Self::empty();
        chain.run([create_market(ADMIN)]);
        chain
    }

    /// Gold is worth twice as much as cash.
    pub fn with_prices() -> Self {
        let mut chain = Self::with_market();
        chain.run([
            create_oracle(ADMIN, GOLD),
            create_oracle(ADMIN, CASH),
            publish(GOLD, 2 * ONE),
            publish(CASH, ONE),
        ]);
        chain
    }

    pub fn with_reserves() -> Self {
        let mut chain = Self::with_prices();
        chain.run([add_reserve(ADMIN, GOLD, TERMS), add_reserve(ADMIN, CASH, TERMS)]);
        for user in [ADMIN, ALICE, BOB] {
            chain.create_wallets(user);
        }
        chain
    }

    /// Bob has supplied 1,000,000 of cash, and Alice has pledged 100,000 of gold.
    pub fn with_collateral() -> Self {
        let mut chain = Self::with_reserves();
        chain.run([supply(BOB, 1_000_000), open_loan(ALICE), pledge(ALICE, 100_000)]);
        chain
    }

    /// Alice has borrowed all that she may: 100,000 of cash.
    pub fn with_debt() -> Self {
        let mut chain = Self::with_collateral();
        chain.run([borrow(ALICE, 100_000)]);
        chain
    }

    pub fn create_mint(&mut self, asset: Asset) {
        let (payer, mint) = (FEE_PAYER.key(), asset.mint());
        let create = create_account(&payer, &mint, SOL, Mint::LEN as u64, &token::ID);
        let initialize =
            spl_token::instruction::initialize_mint2(&token::ID, &mint, &payer, None, 6);
        self.run([create, initialize.unwrap()]);
    }

    fn create_wallets(&mut self, user: User) {
        let (payer, mut calls) = (FEE_PAYER.key(), Vec::new());
        let wallets = [
            (user.wallet(GOLD), GOLD.mint()),
            (user.wallet(CASH), CASH.mint()),
            (user.share_wallet(), CASH.shares()),
        ];
        for (wallet, mint) in wallets {
            calls.push(create_account(&payer, &wallet, SOL, TokenAccount::LEN as u64, &token::ID));
            calls.push(
                spl_token::instruction::initialize_account3(
                    &token::ID,
                    &wallet,
                    &mint,
                    &user.key(),
                )
                .unwrap(),
            );
        }
        for (wallet, mint) in &wallets[..2] {
            calls.push(
                spl_token::instruction::mint_to(&token::ID, mint, wallet, &payer, &[], FUNDS)
                    .unwrap(),
            );
        }
        self.run(calls);
    }

    #[track_caller]
    pub fn run(&mut self, calls: impl IntoIterator<Item = Instruction>) {
        self.send(&Vec::from_iter(calls)).unwrap();
    }

    /// Signs as whoever the instructions ask for.
    pub fn send(&mut self, calls: &[Instruction]) -> Outcome {
        let asked = calls.iter().flat_map(|call| &call.accounts).filter(|meta| meta.is_signer);
        let asked = Vec::from_iter(asked.map(|meta| meta.pubkey).chain([FEE_PAYER.key()]));
        let signers = Vec::from_iter(KEYS.iter().filter(|key| asked.contains(&key.pubkey())));
        self.0.expire_blockhash();
        let blockhash = self.0.latest_blockhash();
        let transaction =
            Transaction::new_signed_with_payer(calls, Some(&FEE_PAYER.key()), &signers, blockhash);
        self.0.send_transaction(transaction).map(drop).map_err(|failure| failure.err.to_string())
    }

    #[track_caller]
    pub fn refuses(&mut self, call: Instruction, code: impl Into<u32>) {
        let failure = self.send(&[call]).expect_err("the call went through");
        let expected = format!("custom program error: {:#x}", code.into());
        assert!(failure.ends_with(&expected), "{failure}, not {expected}");
    }

    pub fn set_time(&mut self, unix_timestamp: i64) {
        let clock = self.0.get_sysvar::<Clock>();
        self.0.set_sysvar(&Clock { unix_timestamp, ..clock });
    }

    /// A year goes by, and the prices stay as they were.
    pub fn wait_a_year(&mut self) {
        self.set_time(START + YEAR as i64);
        self.run([publish(GOLD, 2 * ONE), publish(CASH, ONE)]);
    }

    pub fn read<T: AccountDeserialize>(&self, address: Pubkey) -> T {
        T::try_deserialize(&mut self.0.get_account(&address).unwrap().data.as_slice()).unwrap()
    }

    pub fn lamports(&self, address: Pubkey) -> u64 {
        self.0.get_balance(&address).unwrap_or(0)
    }

    pub fn tokens(&self, address: Pubkey) -> u64 {
        self.read::<TokenAccount>(address).amount
    }

    pub fn market(&self) -> Market {
        self.read(market())
    }

    pub fn reserve(&self, asset: Asset) -> Reserve {
        self.read(asset.reserve())
    }

    pub fn loan(&self) -> Loan {
        self.read(ALICE.loan())
    }
}
