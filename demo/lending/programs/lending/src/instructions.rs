mod admin;
mod collateral;
mod debt;
mod liquidate;
mod liquidity;
mod oracle;
mod reserve;

pub use admin::*;
pub use collateral::*;
pub use debt::*;
pub use liquidate::*;
pub use liquidity::*;
pub use oracle::*;
pub use reserve::*;
