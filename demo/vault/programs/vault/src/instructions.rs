pub mod close;
pub mod deposit;
pub mod open;
pub mod set_limit;
pub mod withdraw;

pub use close::*;
pub use deposit::*;
pub use open::*;
pub use set_limit::*;
pub use withdraw::*;
