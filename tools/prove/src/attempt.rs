//! Transactions to try, and the state from which they start.

use std::borrow::Cow;

use itertools::Itertools;
use mutanchor_toolchain::wire::{Account, Instruction, Key, Meta, Transaction};

use crate::history::{Example, Known};
use crate::keys::{self, FEE_PAYER, STRANGER};
use crate::study::Study;

pub const SOL: u64 = 1_000_000_000;
const FUNDS: u64 = 1_000 * SOL;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attempt {
    pub scene: usize,
    /// A scene of another test, for the accounts that this one does not know.
    pub donor: Option<usize>,
    /// These have to go through.
    pub before: Vec<Transaction>,
    pub last: Transaction,
    /// The instruction of `last` that is varied.
    pub index: usize,
    /// Its accounts before any was exchanged.
    pub usual: Vec<Key>,
    /// The place among them that the attempt is about, which no repair may undo.
    pub pinned: Option<usize>,
}

impl Attempt {
    /// Just what the test did.
    pub fn of(example: &Example, study: &Study) -> Self {
        let usual =
            study.history.instruction(example).accounts.iter().map(|meta| meta.address).collect();
        let last = study.history.scenes[example.scene].next.clone().unwrap_or_default();
        let (scene, index) = (example.scene, example.index);
        Self { scene, donor: None, before: Vec::new(), last, index, usual, pinned: None }
    }

    /// With the call in a transaction of its own, after one for each earlier instruction.
    pub fn apart(&self) -> Self {
        let is_budget = |instruction: &&Instruction| instruction.program == keys::COMPUTE_BUDGET;
        let budget = Vec::from_iter(self.last.instructions.iter().filter(is_budget).cloned());
        let alone = |instruction: &Instruction| Transaction {
            clock: self.last.clock.clone(),
            instructions: budget.iter().chain([instruction]).cloned().collect(),
        };
        let earlier = self.last.instructions[..self.index].iter().filter(|one| !is_budget(one));
        Self {
            before: earlier.map(alone).collect(),
            last: alone(self.call()),
            index: budget.len(),
            ..self.clone()
        }
    }

    pub fn call(&self) -> &Instruction {
        &self.last.instructions[self.index]
    }

    pub fn call_mut(&mut self) -> &mut Instruction {
        &mut self.last.instructions[self.index]
    }

    pub fn address(&self, place: usize) -> Key {
        self.call().accounts[place].address
    }

    pub fn places(&self) -> std::ops::Range<usize> {
        0..self.usual.len()
    }

    /// The places that have another account than the usual one.
    pub fn exchanged(&self) -> impl Iterator<Item = usize> {
        self.places().filter(|place| self.usual[*place] != self.address(*place))
    }

    pub fn steps(&self) -> impl Iterator<Item = &Transaction> {
        self.before.iter().chain([&self.last])
    }

    fn metas(&self) -> impl Iterator<Item = &Meta> {
        self.steps().flat_map(|step| &step.instructions).flat_map(|call| &call.accounts)
    }

    /// All that its transactions name, programs last.
    pub fn addresses(&self) -> impl Iterator<Item = Key> {
        let programs = self.steps().flat_map(|step| &step.instructions).map(|call| call.program);
        self.metas().map(|meta| meta.address).chain(programs).unique()
    }

    fn known<'a>(&self, address: &Key, study: &'a Study) -> Option<&'a Known> {
        let mut scenes = [self.scene].into_iter().chain(self.donor);
        scenes
            .find_map(|scene| study.history.scenes[scene].accounts.get(address))
            .map(|known| &**known)
    }

    /// An account at the start.
    pub fn account<'a>(&self, address: Key, study: &'a Study) -> Cow<'a, Account> {
        let lamports = if [*STRANGER, *FEE_PAYER].contains(&address) { FUNDS } else { 0 };
        let unknown = || Cow::Owned(Account { address, lamports, ..Account::default() });
        self.known(&address, study).map_or_else(unknown, |known| Cow::Borrowed(&known.account))
    }

    /// Whether it could happen on a chain: nothing is forged, and no PDA signs.
    pub fn is_fair(&self, study: &Study) -> bool {
        let is_forged = |address| self.known(&address, study).is_some_and(|known| known.is_forged);
        let mut signers = self.metas().filter(|meta| meta.signs).map(|meta| meta.address).unique();
        !self.addresses().any(is_forged) && signers.all(|address| keys::can_sign(&address))
    }

    /// With another account in one place, which signs if the first did and it can.
    pub fn passing(&self, place: usize, address: Key) -> Self {
        let mut changed = self.clone();
        let meta = &mut changed.call_mut().accounts[place];
        (meta.address, meta.signs) = (address, meta.signs && keys::can_sign(&address));
        changed
    }

    pub fn without_signature(&self, address: Key) -> Self {
        let mut changed = self.clone();
        let metas = changed.last.instructions.iter_mut().flat_map(|call| &mut call.accounts);
        metas.filter(|meta| meta.address == address).for_each(|meta| meta.signs = false);
        changed
    }

    /// With a transaction just before the last, unless it has that already.
    pub fn after(mut self, instructions: Vec<Instruction>) -> Self {
        if self.before.iter().all(|step| step.instructions != instructions) {
            self.before.push(Transaction { clock: self.last.clock.clone(), instructions });
        }
        self
    }

    pub fn pin(self, place: usize) -> Self {
        Self { pinned: Some(place), ..self }
    }
}

pub fn signers(step: &Transaction) -> impl Iterator<Item = Key> {
    let metas = step.instructions.iter().flat_map(|call| &call.accounts);
    metas.filter(|meta| meta.signs).map(|meta| meta.address).unique()
}
