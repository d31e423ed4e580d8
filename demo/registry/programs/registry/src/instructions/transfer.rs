use anchor_lang::prelude::*;

use crate::error::RegistryError;
use crate::state::Entry;

/// An entry, and the signature of its owner.
#[derive(Accounts)]
pub struct Owned<'info> {
    pub owner: Signer<'info>,
    #[account(mut, has_one = owner @ RegistryError::NotOwner)]
    pub entry: Account<'info, Entry>,
}

#[derive(Accounts)]
pub struct Transfer<'info> {
    pub owned: Owned<'info>,
}
