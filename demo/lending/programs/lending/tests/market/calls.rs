//! The users, the addresses, and a call for each instruction. Loans are of cash, against gold.

use std::sync::LazyLock;

use anchor_lang::prelude::Pubkey;
use anchor_lang::solana_program::instruction::Instruction;
use anchor_lang::solana_program::system_program;
use anchor_lang::{InstructionData, ToAccountMetas};
use anchor_spl::token;
use lending::state::*;
use lending::{accounts, instruction};
use solana_keypair::Keypair;
use solana_signer::Signer;

/// Those of the users, then the mints, then three wallets for each of the first three users.
pub static KEYS: LazyLock<[Keypair; 19]> =
    LazyLock::new(|| std::array::from_fn(|_| Keypair::new()));

#[derive(Clone, Copy)]
pub struct User(usize);
pub const ADMIN: User = User(0);
pub const ALICE: User = User(1);
pub const BOB: User = User(2);
pub const GUARDIAN: User = User(3);
pub const PUBLISHER: User = User(4);
pub const FEE_PAYER: User = User(5);

#[derive(Clone, Copy)]
pub struct Asset(usize);
pub const GOLD: Asset = Asset(0);
pub const CASH: Asset = Asset(1);
pub const IRON: Asset = Asset(2);
pub const SALT: Asset = Asset(3);

fn address(seeds: &[&[u8]]) -> Pubkey {
    Pubkey::find_program_address(seeds, &lending::ID).0
}

pub fn market() -> Pubkey {
    ADMIN.market()
}

impl User {
    pub fn key(self) -> Pubkey {
        KEYS[self.0].pubkey()
    }

    pub fn wallet(self, asset: Asset) -> Pubkey {
        KEYS[10 + 3 * self.0 + asset.0].pubkey()
    }

    pub fn share_wallet(self) -> Pubkey {
        KEYS[12 + 3 * self.0].pubkey()
    }

    pub fn market(self) -> Pubkey {
        address(&[MARKET_SEED, self.key().as_ref()])
    }

    pub fn loan(self) -> Pubkey {
        address(&[LOAN_SEED, self.key().as_ref(), CASH.reserve().as_ref()])
    }
}

impl Asset {
    pub fn mint(self) -> Pubkey {
        KEYS[6 + self.0].pubkey()
    }

    pub fn oracle(self) -> Pubkey {
        address(&[ORACLE_SEED, market().as_ref(), self.mint().as_ref()])
    }

    pub fn reserve(self) -> Pubkey {
        address(&[RESERVE_SEED, market().as_ref(), self.mint().as_ref()])
    }

    pub fn pool(self) -> Pubkey {
        address(&[POOL_SEED, self.reserve().as_ref()])
    }

    pub fn shares(self) -> Pubkey {
        address(&[SHARES_SEED, self.reserve().as_ref()])
    }
}

fn call(accounts: impl ToAccountMetas, arguments: impl InstructionData) -> Instruction {
    Instruction::new_with_bytes(lending::ID, &arguments.data(), accounts.to_account_metas(None))
}

/// The same call, with nobody's signature.
pub fn unsigned(mut call: Instruction) -> Instruction {
    call.accounts.iter_mut().for_each(|meta| meta.is_signer = false);
    call
}

/// The same call, with one account in the place of another.
pub fn swapped(mut call: Instruction, old: Pubkey, new: Pubkey) -> Instruction {
    call.accounts.iter_mut().find(|meta| meta.pubkey == old).unwrap().pubkey = new;
    call
}

pub fn publish(asset: Asset, price: u64) -> Instruction {
    publish_as(PUBLISHER, asset, price, 0)
}

pub fn create_market(user: User) -> Instruction {
    call(
        accounts::CreateMarket {
            founder: user.key(),
            market: user.market(),
            system_program: system_program::ID,
        },
        instruction::CreateMarket { guardian: GUARDIAN.key() },
    )
}

pub fn set_paused(user: User, paused: bool) -> Instruction {
    call(
        accounts::SetPaused { caller: user.key(), market: market() },
        instruction::SetPaused { paused },
    )
}

pub fn propose_admin(user: User, successor: User) -> Instruction {
    call(
        accounts::ProposeAdmin { admin: user.key(), market: market() },
        instruction::ProposeAdmin { successor: successor.key() },
    )
}

pub fn accept_admin(user: User) -> Instruction {
    call(
        accounts::AcceptAdmin { successor: user.key(), market: market() },
        instruction::AcceptAdmin {},
    )
}

pub fn create_oracle(user: User, asset: Asset) -> Instruction {
    call(
        accounts::CreateOracle {
            admin: user.key(),
            market: market(),
            mint: asset.mint(),
            oracle: asset.oracle(),
            system_program: system_program::ID,
        },
        instruction::CreateOracle { publisher: PUBLISHER.key() },
    )
}

pub fn publish_as(user: User, asset: Asset, price: u64, confidence: u64) -> Instruction {
    call(
        accounts::PublishPrice { publisher: user.key(), oracle: asset.oracle() },
        instruction::PublishPrice { price, confidence },
    )
}

pub fn add_reserve(user: User, asset: Asset, terms: Terms) -> Instruction {
    call(
        accounts::AddReserve {
            admin: user.key(),
            market: market(),
            mint: asset.mint(),
            oracle: asset.oracle(),
            reserve: asset.reserve(),
            pool: asset.pool(),
            shares: asset.shares(),
            token_program: token::ID,
            system_program: system_program::ID,
        },
        instruction::AddReserve { terms },
    )
}

pub fn update_terms(user: User, terms: Terms) -> Instruction {
    call(
        accounts::UpdateTerms { admin: user.key(), market: market(), reserve: CASH.reserve() },
        instruction::UpdateTerms { terms },
    )
}

pub fn accrue() -> Instruction {
    call(accounts::Accrue { reserve: CASH.reserve() }, instruction::Accrue {})
}

pub fn collect_fees(user: User) -> Instruction {
    call(
        accounts::CollectFees {
            admin: user.key(),
            market: market(),
            reserve: CASH.reserve(),
            pool: CASH.pool(),
            wallet: user.wallet(CASH),
            token_program: token::ID,
        },
        instruction::CollectFees {},
    )
}

pub fn supply(user: User, amount: u64) -> Instruction {
    call(
        accounts::Supply {
            supplier: user.key(),
            market: market(),
            reserve: CASH.reserve(),
            pool: CASH.pool(),
            shares: CASH.shares(),
            wallet: user.wallet(CASH),
            share_wallet: user.share_wallet(),
            token_program: token::ID,
        },
        instruction::Supply { amount },
    )
}

pub fn redeem(user: User, shares: u64) -> Instruction {
    call(
        accounts::Redeem {
            supplier: user.key(),
            reserve: CASH.reserve(),
            pool: CASH.pool(),
            shares: CASH.shares(),
            wallet: user.wallet(CASH),
            share_wallet: user.share_wallet(),
            token_program: token::ID,
        },
        instruction::Redeem { shares },
    )
}

pub fn open_loan(user: User) -> Instruction {
    call(
        accounts::OpenLoan {
            borrower: user.key(),
            collateral_reserve: GOLD.reserve(),
            debt_reserve: CASH.reserve(),
            loan: user.loan(),
            system_program: system_program::ID,
        },
        instruction::OpenLoan {},
    )
}

pub fn pledge(user: User, amount: u64) -> Instruction {
    call(
        accounts::Pledge {
            borrower: user.key(),
            loan: ALICE.loan(),
            collateral_reserve: GOLD.reserve(),
            pool: GOLD.pool(),
            wallet: user.wallet(GOLD),
            token_program: token::ID,
        },
        instruction::Pledge { amount },
    )
}

pub fn release(user: User, amount: u64) -> Instruction {
    call(
        accounts::Release {
            borrower: user.key(),
            loan: ALICE.loan(),
            collateral_reserve: GOLD.reserve(),
            debt_reserve: CASH.reserve(),
            collateral_oracle: GOLD.oracle(),
            debt_oracle: CASH.oracle(),
            pool: GOLD.pool(),
            wallet: user.wallet(GOLD),
            token_program: token::ID,
        },
        instruction::Release { amount },
    )
}

pub fn close_loan(user: User) -> Instruction {
    call(
        accounts::CloseLoan { borrower: user.key(), loan: ALICE.loan() },
        instruction::CloseLoan {},
    )
}

pub fn borrow(user: User, amount: u64) -> Instruction {
    call(
        accounts::TakeOut {
            borrower: user.key(),
            market: market(),
            loan: ALICE.loan(),
            collateral_reserve: GOLD.reserve(),
            debt_reserve: CASH.reserve(),
            collateral_oracle: GOLD.oracle(),
            debt_oracle: CASH.oracle(),
            pool: CASH.pool(),
            wallet: user.wallet(CASH),
            token_program: token::ID,
        },
        instruction::Borrow { amount },
    )
}

pub fn repay(user: User, amount: u64) -> Instruction {
    call(
        accounts::Repay {
            payer: user.key(),
            loan: ALICE.loan(),
            debt_reserve: CASH.reserve(),
            pool: CASH.pool(),
            wallet: user.wallet(CASH),
            token_program: token::ID,
        },
        instruction::Repay { amount },
    )
}

pub fn liquidate(user: User, amount: u64) -> Instruction {
    call(
        accounts::Liquidate {
            liquidator: user.key(),
            loan: ALICE.loan(),
            collateral_reserve: GOLD.reserve(),
            debt_reserve: CASH.reserve(),
            collateral_oracle: GOLD.oracle(),
            debt_oracle: CASH.oracle(),
            collateral_pool: GOLD.pool(),
            debt_pool: CASH.pool(),
            collateral_wallet: user.wallet(GOLD),
            debt_wallet: user.wallet(CASH),
            token_program: token::ID,
        },
        instruction::Liquidate { amount },
    )
}
