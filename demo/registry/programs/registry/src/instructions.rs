pub mod announce;
pub mod evict;
pub mod register;
pub mod renew;
pub mod set_record;
pub mod transfer;

pub use announce::*;
pub use evict::*;
pub use register::*;
pub use renew::*;
pub use set_record::*;
pub use transfer::*;
