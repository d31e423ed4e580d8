//! The market, from its set-up to a liquidation. As in most suites, some checks have no test.

mod admin;
mod calls;
mod chain;
mod collateral;
mod debt;
mod liquidation;
mod liquidity;
mod oracles;
mod reserves;
