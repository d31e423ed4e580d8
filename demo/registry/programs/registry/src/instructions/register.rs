use anchor_lang::prelude::*;

use crate::error::RegistryError;
use crate::state::{Entry, FIRST_TERM, NAME_SEED};

#[derive(Accounts)]
#[instruction(name: String)]
pub struct Register<'info> {
    #[account(mut)]
    pub owner: Signer<'info>,
    #[account(
        init,
        payer = owner,
        space = Entry::space(&name, ""),
        seeds = [NAME_SEED, name.as_bytes()],
        bump,
    )]
    pub entry: Account<'info, Entry>,
    pub system_program: Program<'info, System>,
}

pub fn handle_register(ctx: Context<Register>, name: String) -> Result<()> {
    validate_name(&name)?;
    ctx.accounts.entry.set_inner(Entry {
        owner: ctx.accounts.owner.key(),
        expires_at: Clock::get()?.unix_timestamp + FIRST_TERM,
        bump: ctx.bumps.entry,
        name,
        record: String::new(),
    });
    Ok(())
}

/// The runtime's limit on a seed caps the length.
fn validate_name(name: &str) -> Result<()> {
    require_gte!(name.len(), 3, RegistryError::InvalidName);
    for letter in name.bytes() {
        require!(letter.is_ascii_lowercase(), RegistryError::InvalidName);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::validate_name;

    #[test]
    fn a_name_has_three_letters_at_least() {
        assert!(validate_name("ab").is_err());
        assert!(validate_name("abc").is_ok());
    }
}
