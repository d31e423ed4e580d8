use anchor_lang::prelude::*;

use crate::error::RegistryError;
use crate::state::{Entry, MAX_RECORD_LEN, NAME_SEED};

#[derive(Accounts)]
#[instruction(record: String)]
pub struct SetRecord<'info> {
    #[account(mut, address = entry.owner @ RegistryError::NotOwner)]
    pub owner: Signer<'info>,
    #[account(
        mut,
        seeds = [NAME_SEED, entry.name.as_bytes()],
        bump = entry.bump,
        realloc = Entry::space(&entry.name, &record),
        realloc::payer = owner,
        realloc::zero = false,
    )]
    pub entry: Account<'info, Entry>,
    pub system_program: Program<'info, System>,
}

pub fn handle_set_record(ctx: Context<SetRecord>, record: String) -> Result<()> {
    if !fits(&record) {
        return err!(RegistryError::RecordTooLong);
    }
    ctx.accounts.entry.record = record;
    Ok(())
}

const fn fits(record: &str) -> bool {
    record.len() <= MAX_RECORD_LEN
}
