//! A witness in words: who sends what, and what comes of it.

use itertools::Itertools;
use mutanchor_toolchain::wire::{Instruction, Key, Transaction};

use crate::attempt::signers;
use crate::keys::{self, STRANGER};
use crate::layout::{Field, Kind};
use crate::names::Names;
use crate::search::Found;
use crate::study::Study;
use crate::tokens::{self, Holding};

const MOST_ARGUMENTS: usize = 4;
const LONGEST_SHOWN: usize = 24;

pub struct Words<'a> {
    pub found: &'a Found,
    pub names: &'a Names,
    pub study: &'a Study,
}

/// `a`, `a and b`, or `a, b and c`.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    match &Vec::from_iter(items)[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        few => few.concat(),
    }
}

impl Words<'_> {
    pub fn summary(&self) -> String {
        let Found { attempt, original, mutant } = self.found;
        let sent = format!(
            "{}, `{}`{}",
            self.signed(&attempt.last),
            self.call(attempt.call()),
            self.exchanges()
        );
        let result = match (&original.failure, &mutant.failure) {
            (Some(failure), _) => {
                format!("{}; the original fails with {failure}", self.effects())
            }
            (_, Some(failure)) => format!("fails with {failure}; the original accepts it"),
            _ => format!("leaves {}", self.leavings()),
        };
        let sentence = format!("{}{sent} {result}.", self.circumstances());
        sentence[..1].to_uppercase() + &sentence[1..]
    }

    pub fn name(&self, key: &Key) -> String {
        if *key == *STRANGER { "a stranger".into() } else { format!("`{}`", self.names.show(key)) }
    }

    fn signed(&self, step: &Transaction) -> String {
        match &Vec::from_iter(signers(step))[..] {
            [] => "signed only by whoever pays the fee".into(),
            [only] => format!("signed only by {}", self.name(only)),
            many => format!("signed by {}", list(many.iter().map(|key| self.name(key)))),
        }
    }

    fn circumstances(&self) -> String {
        let attempt = &self.found.attempt;
        let step = |step: &Transaction| {
            let is_own = |call: &&Instruction| self.study.program_name(&call.program).is_some();
            let by = list(
                signers(step)
                    .filter(|key| attempt.account(*key, self.study).lamports > 0)
                    .map(|key| self.name(&key)),
            );
            let by = if by.is_empty() { "anyone".into() } else { by };
            match (
                step.instructions.iter().find(is_own),
                step.instructions.last().and_then(tokens::describe),
            ) {
                (Some(call), _) => Some(format!("{by} calls `{}`", self.call(call))),
                (_, deed) => Some(format!("{by} {}", deed?)),
            }
        };
        let steps = list(attempt.before.iter().filter_map(step).dedup());
        let earliest = attempt
            .before
            .last()
            .map_or(&self.study.history.scenes[attempt.scene].clock, |step| &step.clock);
        let waited = (attempt.last.clock.time as i64).saturating_sub(earliest.time as i64);
        let parts = [
            (!steps.is_empty()).then(|| format!("after {steps}, ")),
            (waited > 0).then(|| format!("{waited} s later, ")),
        ];
        parts
            .into_iter()
            .flatten()
            .skip_while(|part| part.ends_with("later, ") && !self.is_timed())
            .collect()
    }

    /// Whether the search chose the time, and not a test.
    fn is_timed(&self) -> bool {
        let time = self.found.attempt.last.clock.time;
        self.study
            .history
            .scenes
            .iter()
            .flat_map(|scene| &scene.next)
            .all(|sent| sent.clock.time != time)
    }

    fn exchanges(&self) -> String {
        let attempt = &self.found.attempt;
        let roles = self.study.interface.decode(attempt.call()).roles;
        let exchanged = attempt.exchanged().map(|place| {
            let (address, role) = (attempt.address(place), &roles[place]);
            match self.names.get(&address) {
                Some(name) if name.starts_with(&format!("other_{role}")) => {
                    format!("another `{role}`{}", self.whose(address))
                }
                _ => format!("{} as `{role}`", self.name(&address)),
            }
        });
        Some(list(exchanged))
            .filter(|list| !list.is_empty())
            .map_or(String::new(), |list| format!(" with {list}"))
    }

    /// How a token account differs from the usual one.
    fn whose(&self, address: Key) -> &'static str {
        let attempt = &self.found.attempt;
        let held = |key| {
            tokens::opened(attempt, key).or_else(|| Holding::of(&attempt.account(key, self.study)))
        };
        let usual = attempt
            .places()
            .find(|place| attempt.address(*place) == address)
            .and_then(|place| held(attempt.usual[place]));
        match held(address).zip(usual) {
            Some((now, usual)) if now.mint != usual.mint => " (of another mint)",
            Some((now, _)) if now.owner == *STRANGER => " (a stranger's)",
            Some((now, usual)) if now.owner != usual.owner => " (someone else's)",
            _ => "",
        }
    }

    /// Such as `withdraw(amount = 5)`.
    pub fn call(&self, instruction: &Instruction) -> String {
        let decoded = self.study.interface.decode(instruction);
        let Some(name) = decoded.name else {
            return tokens::describe(instruction)
                .map_or_else(|| self.names.show(&instruction.program), String::from);
        };
        let shown = decoded
            .arguments
            .iter()
            .filter_map(|field| Some((field, self.value(field, &instruction.data)?)));
        let mut shown = Vec::from_iter(shown);
        let count = shown.len();
        if count > MOST_ARGUMENTS {
            let examples = self
                .study
                .history
                .examples
                .iter()
                .filter(|one| one.decoded.name.as_ref() == Some(&name));
            let usual = Vec::from_iter(
                examples.filter(|one| self.study.history.scenes[one.scene].succeeds).take(20),
            );
            let is_usual = |field: &Field, value: &String| {
                usual.iter().any(|example| {
                    let same =
                        example.decoded.arguments.iter().find(|other| other.name == field.name);
                    same.and_then(|same| {
                        self.value(same, &self.study.history.instruction(example).data)
                    })
                    .as_ref()
                        == Some(value)
                })
            };
            shown.retain(|(field, value)| !is_usual(field, value));
        }
        let more = (shown.len().min(MOST_ARGUMENTS) < count).then(|| "..".to_owned());
        let arguments = shown
            .iter()
            .take(MOST_ARGUMENTS)
            .map(|(field, value)| format!("{} = {value}", field.name));
        Some(arguments.chain(more).join(", "))
            .filter(|all| !all.is_empty())
            .map_or(name.clone(), |all| format!("{name}({all})"))
    }

    pub fn value(&self, field: &Field, data: &[u8]) -> Option<String> {
        let bytes = data.get(field.range.clone())?;
        Some(match &field.kind {
            Kind::Integer { .. } => field.number(data)?.to_string(),
            Kind::Bool => (bytes[0] != 0).to_string(),
            Kind::Key => field.key(data).map(|key| {
                if key == keys::SYSTEM { "default".into() } else { self.names.show(&key) }
            })?,
            Kind::Text => match field.text(data)? {
                text if text.len() > LONGEST_SHOWN || text.contains('`') => {
                    format!("{} bytes", text.len())
                }
                text => format!("{text:?}"),
            },
            Kind::Variant(variants) => variants.get(usize::from(bytes[0]))?.0.clone(),
            Kind::Count { end } if *end == field.range.end => {
                if bytes.len() == 1 { "None" } else { "[]" }.into()
            }
            Kind::Count { .. } | Kind::Bytes => return None,
        })
    }
}
