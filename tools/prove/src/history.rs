//! What the tests did: each state that they brought about, and each call that they made in one.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;
use mutanchor_toolchain::wire::{self, Account, Call, Clock, Key, Transaction};

use crate::interface::{Decoded, Interface};
use crate::layout::Kind;

/// An account as a test last had it.
pub struct Known {
    pub account: Account,
    /// Whether the test wrote it in the name of one of the workspace's programs, as no attacker can.
    pub is_forged: bool,
}

/// One VM of one test, between two transactions.
pub struct Scene {
    pub test: Arc<str>,
    /// Counts the VMs of all tests.
    pub vm: usize,
    pub accounts: BTreeMap<Key, Arc<Known>>,
    /// The time of the last transaction. Nothing can be sent earlier.
    pub clock: Clock,
    /// What the test sends next.
    pub next: Option<Transaction>,
    /// Whether that goes through.
    pub succeeds: bool,
    /// The same for scenes that the same instructions lead to.
    pub path: u64,
    /// The same, if their arguments agree too.
    pub exact_path: u64,
}

/// An instruction of one of the workspace's programs, in a scene's next transaction.
pub struct Example {
    pub scene: usize,
    pub index: usize,
    pub decoded: Decoded,
    /// Its program and data, less the addresses in it, which differ between runs.
    pub shape: u64,
}

#[derive(Default)]
pub struct History {
    /// Those of one VM follow each other.
    pub scenes: Vec<Scene>,
    /// In the order of their scenes.
    pub examples: Vec<Example>,
}

pub fn hash_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl History {
    pub fn add_test(
        &mut self,
        test: &str,
        mut bytes: &[u8],
        own: &HashSet<Key>,
        interface: &Interface,
    ) {
        let calls = Vec::from_iter(std::iter::from_fn(|| wire::receive::<Call>(&mut bytes)));
        for vm in calls.iter().map(|call| call.vm).unique() {
            self.add_vm(test.into(), calls.iter().filter(|call| call.vm == vm), own, interface);
        }
    }

    fn add_vm<'a>(
        &mut self,
        test: Arc<str>,
        calls: impl Iterator<Item = &'a Call>,
        own: &HashSet<Key>,
        interface: &Interface,
    ) {
        let vm = self.scenes.last().map_or(0, |scene| scene.vm + 1);
        let (mut accounts, mut clock) = (BTreeMap::<Key, Arc<Known>>::new(), None);
        let (mut path, mut exact_path) = (0, 0);
        let learn =
            |accounts: &mut BTreeMap<Key, Arc<Known>>, account: &Account, is_planted: bool| {
                let last = accounts.get(&account.address);
                if last.is_none_or(|last| last.account != *account) {
                    let is_new = last.is_none_or(|last| last.account.data != account.data);
                    let is_forged = last.is_some_and(|last| last.is_forged)
                        || is_planted
                            && is_new
                            && own.contains(&account.owner)
                            && account.data.iter().any(|byte| *byte != 0);
                    accounts.insert(
                        account.address,
                        Arc::new(Known { account: account.clone(), is_forged }),
                    );
                }
            };
        let scene =
            |accounts: &BTreeMap<_, _>, clock, (path, exact_path), call: Option<&Call>| Scene {
                test: test.clone(),
                vm,
                accounts: accounts.clone(),
                clock,
                next: call.map(|call| call.transaction.clone()),
                succeeds: call.is_some_and(|call| call.succeeded),
                path,
                exact_path,
            };
        for call in calls {
            call.before.iter().for_each(|account| learn(&mut accounts, account, true));
            let now = &call.transaction.clock;
            // A test may turn the clock back.
            let earliest = clock
                .replace(now.clone())
                .filter(|last: &Clock| last.time as i64 <= now.time as i64);
            self.scenes.push(scene(
                &accounts,
                earliest.unwrap_or(now.clone()),
                (path, exact_path),
                Some(call),
            ));
            let instructions = call.transaction.instructions.iter().enumerate();
            for (index, instruction) in instructions.filter(|(_, one)| own.contains(&one.program)) {
                let (decoded, mut data) = (interface.decode(instruction), instruction.data.clone());
                let keys = decoded.arguments.iter().filter(|field| field.kind == Kind::Key);
                keys.for_each(|field| data[field.range.clone()].fill(0));
                let shape = hash_of(&(instruction.program, data));
                if call.succeeded {
                    (path, exact_path) =
                        (hash_of(&(path, &decoded.name)), hash_of(&(exact_path, shape)));
                }
                self.examples.push(Example { scene: self.scenes.len() - 1, index, decoded, shape });
            }
            call.after.iter().for_each(|account| learn(&mut accounts, account, false));
        }
        self.scenes.push(scene(&accounts, clock.unwrap_or_default(), (path, exact_path), None));
    }

    pub fn instruction(&self, example: &Example) -> &wire::Instruction {
        let next = self.scenes[example.scene].next.as_ref();
        &next.expect("an example is of a transaction").instructions[example.index]
    }

    /// The examples of a scene's VM: those before it, latest first, and then the rest.
    pub fn around(&self, scene: usize) -> impl Iterator<Item = &Example> {
        let (earlier, later) =
            self.examples.split_at(self.examples.partition_point(|one| one.scene < scene));
        let is_near = move |one: &&Example| self.scenes[one.scene].vm == self.scenes[scene].vm;
        earlier.iter().rev().take_while(is_near).chain(later.iter().take_while(is_near))
    }

    /// The role and address of each account that is passed in a call that works, nearest to a scene first.
    pub fn cast(&self, scene: usize) -> impl Iterator<Item = (&str, Key)> {
        self.around(scene).filter(|one| self.scenes[one.scene].succeeds).flat_map(|one| {
            let addresses = self.instruction(one).accounts.iter().map(|meta| meta.address);
            one.decoded.roles.iter().map(String::as_str).zip(addresses)
        })
    }
}
