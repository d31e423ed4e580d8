//! Moves an argument or the clock to a boundary.

use itertools::Itertools;
use mutanchor_toolchain::wire::Clock;

use super::Moves;
use crate::attempt::Attempt;
use crate::keys::{self, STRANGER};
use crate::layout::{Field, Kind};

const DAY: i128 = 24 * 60 * 60;
/// The longest text that fits a transaction, with room for the rest.
const LONGEST_TEXT: i128 = 900;
/// How many numbers are taken from accounts' fields that the fault does not name.
const MOST_UNNAMED: usize = 6;

fn around(number: i128) -> [i128; 3] {
    [number.saturating_add(1), number, number.saturating_sub(1)]
}

fn with_bytes(base: &Attempt, range: std::ops::Range<usize>, bytes: &[u8]) -> Attempt {
    let mut changed = base.clone();
    changed.call_mut().data.splice(range, bytes.iter().copied());
    changed
}

fn with_numbers(
    base: &Attempt,
    field: &Field,
    numbers: impl IntoIterator<Item = i128>,
) -> Vec<Attempt> {
    let (least, most) = field.bounds();
    let numbers = numbers.into_iter().filter(|number| (least..=most).contains(number)).unique();
    numbers
        .map(|number| {
            with_bytes(base, field.range.clone(), &number.to_le_bytes()[..field.range.len()])
        })
        .collect()
}

impl Moves<'_> {
    /// The numbers in a call's accounts and arguments: those that the fault names, and the rest.
    fn stored_numbers(&self, base: &Attempt) -> (Vec<i128>, Vec<i128>) {
        let accounts = base.places().map(|place| base.account(base.address(place), self.study));
        let mut all = Vec::from_iter(
            accounts.map(|one| (self.study.interface.fields(&one), one.data.clone())),
        );
        all.push((self.study.interface.decode(base.call()).arguments, base.call().data.clone()));
        let numbers = all.iter().flat_map(|(fields, data)| {
            let fields = fields.iter().filter(|field| !field.word().contains("bump"));
            fields
                .filter_map(|field| Some((self.words.contains(field.word()), field.number(data)?)))
        });
        let (named, others): (Vec<_>, Vec<_>) =
            numbers.unique().partition(|(is_named, _)| *is_named);
        let others = others.into_iter().map(|(_, number)| number).filter(|number| *number > 1);
        (named.into_iter().map(|(_, number)| number).collect(), others.collect())
    }

    /// If the fault names some arguments, the others come after them.
    pub(super) fn with_other_arguments(&self, base: &Attempt) -> Vec<Attempt> {
        let (named, others) = self.stored_numbers(base);
        let arguments = self.study.interface.decode(base.call()).arguments;
        let ranked = arguments.iter().flat_map(|field| {
            let is_named = self.words.contains(field.word());
            let varied = self
                .varied(base, field, &named, &others)
                .into_iter()
                .filter(|varied| varied != base);
            varied.enumerate().map(move |(rank, attempt)| ((!is_named, rank), attempt))
        });
        // A check may be about several at once, or about their sum.
        let named = arguments.iter().filter(|field| {
            self.words.contains(field.word()) && field.number(&base.call().data).is_some()
        });
        let together = [0, 0xff].map(|byte| {
            named.clone().fold(base.clone(), |all, field| {
                with_bytes(&all, field.range.clone(), &vec![byte; field.range.len()])
            })
        });
        let ranked = ranked.sorted_by_key(|(rank, _)| *rank).map(|(_, attempt)| attempt);
        together.into_iter().filter(|varied| varied != base).chain(ranked).collect()
    }

    fn varied(
        &self,
        base: &Attempt,
        field: &Field,
        named: &[i128],
        others: &[i128],
    ) -> Vec<Attempt> {
        let (data, range) = (&base.call().data, field.range.clone());
        let put = |bytes: &[u8]| with_bytes(base, range.clone(), bytes);
        match &field.kind {
            Kind::Integer { .. } => {
                let ((least, most), usual) = (field.bounds(), field.number(data).unwrap_or(0));
                let gaps = named
                    .iter()
                    .array_combinations()
                    .map(|[one, other]| one.saturating_sub(*other).saturating_abs());
                let bounds =
                    self.numbers.iter().chain(named).copied().chain(gaps.take(3)).flat_map(around);
                let now = i128::from(base.last.clock.time as i64);
                let scaled = [2, 10, 100, 10_000].map(|factor| usual.saturating_mul(factor));
                let plain = [
                    1,
                    usual.saturating_add(1),
                    usual - 1,
                    usual / 2,
                    least,
                    most / 2 + 1,
                    now,
                    now - 1,
                ];
                let stored = others
                    .iter()
                    .take(MOST_UNNAMED)
                    .flat_map(|number| [number.saturating_add(1), *number]);
                with_numbers(
                    base,
                    field,
                    [0].into_iter()
                        .chain(bounds)
                        .chain([most])
                        .chain(scaled)
                        .chain(plain)
                        .chain(stored),
                )
            }
            Kind::Bool => vec![put(&[u8::from(data[range.start] == 0)])],
            Kind::Key => {
                let accounts =
                    base.usual.iter().filter(|key| base.account(**key, self.study).data.is_empty());
                let stored = base.usual.iter().flat_map(|address| {
                    let account = base.account(*address, self.study);
                    let fields = self.study.interface.fields(&account).into_iter();
                    Vec::from_iter(
                        fields
                            .filter(|field| self.words.contains(field.word()))
                            .filter_map(|field| field.key(&account.data)),
                    )
                });
                let all =
                    [keys::SYSTEM, *STRANGER].into_iter().chain(stored).chain(accounts.copied());
                all.unique().map(|key| put(&key)).collect()
            }
            Kind::Text => {
                let lengths = [0]
                    .into_iter()
                    .chain(self.numbers.iter().copied().flat_map(around))
                    .chain([LONGEST_TEXT]);
                let text = |length: i128| {
                    [&(length as u32).to_le_bytes()[..], &vec![b'a'; length as usize]].concat()
                };
                lengths
                    .filter(|length| (0..=LONGEST_TEXT).contains(length))
                    .unique()
                    .map(|length| put(&text(length)))
                    .collect()
            }
            Kind::Count { end } => {
                let mut counts = vec![with_bytes(base, range.start..*end, &vec![0; range.len()])];
                if let Ok(count) = data[range.clone()].try_into().map(u32::from_le_bytes) {
                    let items = &data[range.end..*end];
                    let repeated = |times: usize| {
                        [&(count * times as u32).to_le_bytes()[..], &items.repeat(times)].concat()
                    };
                    let fitting = [2, 4, 11]
                        .into_iter()
                        .filter(|times| times * items.len() <= LONGEST_TEXT as usize);
                    counts.extend(
                        fitting.map(|times| with_bytes(base, range.start..*end, &repeated(times))),
                    );
                }
                counts
            }
            Kind::Variant(variants) => {
                let is_bare = |index: &usize| {
                    variants[*index].1 && variants[usize::from(data[range.start])].1
                };
                (0..variants.len()).filter(is_bare).map(|index| put(&[index as u8])).collect()
            }
            Kind::Bytes => [0, 0xff].map(|byte| put(&vec![byte; range.len()])).into(),
        }
    }

    /// Each argument at its extremes.
    pub(super) fn with_extreme_arguments(&self, base: &Attempt) -> Vec<Attempt> {
        let arguments = self.study.interface.decode(base.call()).arguments;
        let extremes = arguments.iter().flat_map(|field| match field.number(&base.call().data) {
            Some(usual) => with_numbers(
                base,
                field,
                [0, 1, usual / 2, usual.saturating_mul(100), field.bounds().1],
            ),
            None => self.varied(base, field, &[], &[]).into_iter().take(2).collect(),
        });
        extremes.filter(|varied| varied != base).collect()
    }

    /// A smaller amount often gets a call past the checks that follow.
    pub(super) fn with_modest_arguments(&self, base: &Attempt) -> Vec<Attempt> {
        let arguments = self.study.interface.decode(base.call()).arguments;
        let modest =
            arguments.iter().filter_map(|field| Some((field, field.number(&base.call().data)?)));
        let modest =
            modest.flat_map(|(field, usual)| with_numbers(base, field, [1, 0, usual / 100]));
        modest.filter(|varied| varied != base).collect()
    }

    /// An attacker can wait or not, but cannot go back before the last transaction.
    pub(super) fn at_other_times(&self, base: &Attempt) -> Vec<Attempt> {
        let earliest = base
            .before
            .last()
            .map_or(&self.study.history.scenes[base.scene].clock, |step| &step.clock);
        let (first, now) =
            (i128::from(earliest.time as i64), i128::from(base.last.clock.time as i64));
        let (named, others) = self.stored_numbers(base);
        let spans = self.numbers.iter().chain(&named).filter(|span| **span > 1);
        let starts = [first].into_iter().chain(named.iter().copied());
        let ends = starts.cartesian_product(spans).map(|(start, span)| start.saturating_add(*span));
        let times = [first, now + 400 * DAY]
            .into_iter()
            .chain(named.iter().copied().chain(ends).flat_map(around));
        let times = times.chain(others.into_iter().flat_map(around)).chain([now + 1, now + DAY]);
        let times =
            times.filter(|time| (first..now + 4000 * DAY).contains(time) && *time != now).unique();
        let at = |time: i128| {
            // A slot takes 0.4 seconds.
            let slot = earliest.slot.saturating_add(((time - first) * 5 / 2) as u64);
            let mut changed = base.clone();
            changed.last.clock = Clock { slot, time: time as u64, ..earliest.clone() };
            changed
        };
        times.map(at).collect()
    }
}
