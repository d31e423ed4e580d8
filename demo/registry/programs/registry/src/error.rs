use anchor_lang::prelude::*;

#[error_code]
pub enum RegistryError {
    #[msg("A name is 3 to 32 lower-case letters")]
    InvalidName,
    #[msg("The record is too long")]
    RecordTooLong,
    #[msg("The signer does not own this name")]
    NotOwner,
    #[msg("The name has not expired")]
    NotExpired,
    #[msg("A renewal is for a year at most")]
    TermTooLong,
}
