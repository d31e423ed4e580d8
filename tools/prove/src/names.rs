//! Gives each account of a witness a name that is also a Rust variable's.

use std::collections::HashSet;

use heck::ToSnakeCase;
use mutanchor_toolchain::wire::Key;

use crate::attempt::Attempt;
use crate::keys::{self, BUILT_IN, STRANGER};
use crate::study::Study;

/// What a generated test uses for itself.
const RESERVED: [&str; 9] =
    ["chain", "outcome", "key", "hex", "text", "call", "signer", "writable", "readonly"];

/// In the order in which they were given.
#[derive(Default)]
pub struct Names(Vec<(Key, String)>);

impl Names {
    pub fn of(attempt: &Attempt, study: &Study) -> Self {
        let mut names = Self::default();
        let mut used = HashSet::<Key>::from_iter(attempt.addresses());
        let mut stored = Vec::new();
        for account in attempt.addresses().map(|address| attempt.account(address, study)) {
            let fields = study.interface.fields(&account).into_iter();
            stored
                .extend(fields.filter_map(|field| {
                    Some((field.key(&account.data)?, field.word().to_owned()))
                }));
        }
        for instruction in attempt.steps().flat_map(|step| &step.instructions) {
            let fields = study.interface.decode(instruction).arguments.into_iter();
            stored.extend(fields.filter_map(|field| {
                Some((field.key(&instruction.data)?, field.word().to_owned()))
            }));
        }
        stored.retain(|(key, _)| *key != keys::SYSTEM);
        used.extend(stored.iter().map(|(key, _)| *key));

        let mut give = |key: Key, name: &str| {
            if used.contains(&key) {
                names.give(key, name)
            }
        };
        give(*STRANGER, "stranger");
        BUILT_IN.iter().for_each(|(key, name)| give(*key, name));
        for address in study.programs.iter().map(|program| program.address) {
            study
                .program_name(&address)
                .into_iter()
                .for_each(|name| give(address, &format!("{name}_program")));
        }
        let roles = study.interface.decode(attempt.call()).roles;
        // Of two roles of one account, the one that the attempt is about is the better name.
        attempt
            .pinned
            .into_iter()
            .chain(attempt.places())
            .for_each(|place| give(attempt.usual[place], &roles[place]));
        attempt
            .places()
            .for_each(|place| give(attempt.address(place), &format!("other_{}", roles[place])));
        study.history.cast(attempt.scene).for_each(|(role, key)| give(key, role));
        let borrowed = attempt.donor.into_iter().flat_map(|donor| study.history.cast(donor));
        borrowed.for_each(|(role, key)| give(key, &format!("other_{role}")));
        stored.iter().for_each(|(key, field)| give(*key, field));
        attempt.addresses().for_each(|key| give(key, "account"));
        names
    }

    fn give(&mut self, key: Key, name: &str) {
        if self.get(&key).is_some() {
            return;
        }
        let mut name = name.to_snake_case();
        if syn::parse_str::<syn::Ident>(&name).is_err() || RESERVED.contains(&name.as_str()) {
            name = format!("the_{name}");
        }
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let free = [name.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| self.0.iter().all(|(_, taken)| taken != name));
        self.0.push((key, free.expect("the numbers have no end")));
    }

    pub fn get(&self, key: &Key) -> Option<&str> {
        self.0.iter().find(|(named, _)| named == key).map(|(_, name)| name.as_str())
    }

    /// Its name, or else its address.
    pub fn show(&self, key: &Key) -> String {
        self.get(key).map_or_else(|| keys::text(key), String::from)
    }

    pub fn all(&self) -> impl Iterator<Item = &(Key, String)> {
        self.0.iter()
    }
}
