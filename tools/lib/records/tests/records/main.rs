//! What the stages rely on: the store, and what lines say of themselves.

mod lines;
mod settings;
mod store;
