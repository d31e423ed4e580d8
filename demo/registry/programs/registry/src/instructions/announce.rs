use anchor_lang::prelude::*;
use anchor_lang::solana_program::{instruction::Instruction, program::invoke};

use crate::error::RegistryError;
use crate::state::Entry;

#[derive(Clone)]
pub struct Memo;

impl Id for Memo {
    fn id() -> Pubkey {
        pubkey!("MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr")
    }
}

#[derive(Accounts)]
pub struct Announce<'info> {
    pub owner: Signer<'info>,
    /// CHECK: the owner is checked here, and the discriminator by the handler.
    #[account(owner = crate::ID)]
    pub entry: UncheckedAccount<'info>,
    pub memo_program: Program<'info, Memo>,
}

/// Writes the entry's record to the transaction log, as a memo.
pub fn handle_announce(ctx: Context<Announce>) -> Result<()> {
    let data = ctx.accounts.entry.try_borrow_data()?;
    let entry = Entry::try_deserialize(&mut &data[..])?;
    require_keys_eq!(entry.owner, ctx.accounts.owner.key(), RegistryError::NotOwner);
    let memo = Instruction {
        program_id: ctx.accounts.memo_program.key(),
        accounts: vec![],
        data: format!("{}={}", entry.name, entry.record).into_bytes(),
    };
    Ok(invoke(&memo, &[])?)
}
