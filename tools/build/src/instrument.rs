//! Rewrites one file so that it holds all its mutants, each behind the switch, on the same lines.

use std::cmp::Reverse;
use std::ops::Range;

use mutanchor_records::{Edit, Probe};
use proc_macro2::{TokenStream, TokenTree};

use crate::placement::{Kind, Site, Sites, covers};

/// The edits that one mutant makes at one site.
#[derive(Clone)]
pub struct Arm<'a> {
    pub slot: u32,
    pub site: Site,
    pub edits: Vec<&'a Edit>,
}

/// A file with switches, and where in it each mutant went.
#[derive(Default)]
pub struct Instrumented {
    pub text: String,
    /// Each slot's own code, and the whole of each switch that it is in.
    spans: Vec<(Range<usize>, u32)>,
}

impl Instrumented {
    /// The slots that a compile error here can be blamed on: those of the smallest span around it.
    pub fn slots_at(&self, line: usize, column: usize) -> Vec<u32> {
        let start: usize =
            self.text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let offset = start
            + self.text[start..]
                .chars()
                .take(column.saturating_sub(1))
                .map(char::len_utf8)
                .sum::<usize>();
        let around = || self.spans.iter().filter(|(span, _)| span.contains(&offset));
        let smallest = around().map(|(span, _)| span.len()).min();
        around().filter(|(span, _)| Some(span.len()) == smallest).map(|(_, slot)| *slot).collect()
    }
}

/// Code on one line, without comments. `None` if a string in it spans lines.
pub fn one_line(code: &str) -> Option<String> {
    Some(code.parse::<TokenStream>().ok()?.to_string()).filter(|line| !line.contains('\n'))
}

impl Arm<'_> {
    /// The site as it is in this mutant.
    pub fn mutated(&self, text: &str) -> Option<String> {
        match self.site.kind {
            Kind::Entry => Some(String::new()),
            _ => one_line(&Edit::apply(text, self.site.range.clone(), self.edits.iter().copied())?),
        }
    }

    /// What the original's result has to satisfy for the mutant to have changed nothing.
    fn unchanged_if(&self) -> Option<String> {
        match &self.edits[..] {
            [edit] if edit.range() == self.site.range => match &edit.probe {
                Probe::Reached => None,
                Probe::Fails | Probe::FailsOrActs => Some("true".into()),
                Probe::When(differs) | Probe::FailsWhen(differs) => {
                    Some(format!("::mutanchor_switch::tracing() && !({})", one_line(differs)?))
                }
            },
            _ => None,
        }
    }
}

pub fn instrument(text: &str, sites: &Sites, mut arms: Vec<Arm>) -> Instrumented {
    arms.sort_by_key(|arm| {
        (arm.site.range.start, Reverse(arm.site.range.end), arm.site.kind, arm.slot)
    });
    let has_fields = |item: &Range<usize>| {
        arms.iter().any(|arm| arm.site.kind == Kind::Field && arm.site.owner_range == *item)
    };
    let derives = sites.derives.iter().filter(|(item, _)| has_fields(item));
    let mut writer = Writer {
        text,
        derives: derives.cloned().collect(),
        all: &arms,
        output: Instrumented::default(),
    };
    writer.span(0..text.len(), &arms);
    writer.output
}

struct Writer<'a> {
    text: &'a str,
    derives: Vec<(Range<usize>, Range<usize>)>,
    all: &'a [Arm<'a>],
    output: Instrumented,
}

impl Writer<'_> {
    fn push(&mut self, code: &str) {
        self.output.text += code;
    }

    /// Runs `write`, and blames these slots for any error in what it writes.
    fn blaming(&mut self, slots: impl IntoIterator<Item = u32>, write: impl FnOnce(&mut Self)) {
        let start = self.output.text.len();
        write(self);
        let span = start..self.output.text.len();
        self.output.spans.extend(slots.into_iter().map(|slot| (span.clone(), slot)));
    }

    /// Copies text that holds no site, and swaps in our derive.
    fn copy(&mut self, span: Range<usize>) {
        let Some((item, derive)) = self
            .derives
            .iter()
            .filter(|(_, derive)| covers(&span, derive))
            .min_by_key(|(_, derive)| derive.start)
            .cloned()
        else {
            return self.push(&self.text[span]);
        };
        self.push(&self.text[span.start..derive.start]);
        let inside = self
            .all
            .iter()
            .filter(|arm| arm.site.kind == Kind::Field && arm.site.owner_range == item);
        self.blaming(inside.map(|arm| arm.slot), |writer| {
            writer.push("::mutanchor_derive::Accounts")
        });
        self.copy(derive.end..span.end);
    }

    /// Writes `span` with these arms, which lie in it and are sorted from the outside in.
    fn span(&mut self, span: Range<usize>, mut arms: &[Arm]) {
        let mut done = span.start;
        while let Some(Arm { site, .. }) = arms.first() {
            let (all_inside, after) = arms
                .split_at(arms.partition_point(|arm| arm.site.range.start < site.range.end).max(1));
            let (own, nested) =
                all_inside.split_at(all_inside.partition_point(|arm| arm.site == *site));
            self.copy(done..site.range.start);
            self.blaming(own.iter().map(|arm| arm.slot), |writer| match site.kind {
                Kind::Field => writer.field(site, own, nested),
                Kind::Entry => writer.entry(site, own),
                Kind::Statement | Kind::Expression => writer.code(site, own, nested),
            });
            (done, arms) = (site.range.end, after);
        }
        self.copy(done..span.end);
    }

    fn code(&mut self, site: &Site, own: &[Arm], nested: &[Arm]) {
        let (open, close) = if site.kind == Kind::Expression { ("(", ")") } else { ("", "") };
        self.push(open);
        for arm in own {
            let mutated = arm.mutated(self.text).unwrap_or_default();
            self.blaming([arm.slot], |writer| {
                writer.push(&format!(
                    "if ::mutanchor_switch::enter({}) {{ {mutated} }} else ",
                    arm.slot
                ))
            });
        }
        // Probes come after the original, so that sites nested in it have reported before anything can fail.
        let probes =
            Vec::from_iter(own.iter().filter_map(|arm| Some((arm.slot, arm.unchanged_if()?))));
        self.push(if probes.is_empty() { "{ " } else { "{ let __mutanchor_value = { " });
        self.span(site.range.clone(), nested);
        if !probes.is_empty() {
            self.push(" }; ");
            for (slot, condition) in probes {
                self.blaming([slot], |writer| {
                    writer.push(&format!(
                        "if {condition} {{ ::mutanchor_switch::unchanged({slot}); }} "
                    ))
                });
            }
            self.push("__mutanchor_value");
        }
        self.push(&format!(" }}{close}"));
    }

    fn entry(&mut self, site: &Site, own: &[Arm]) {
        let original = &self.text[site.range.clone()];
        let mut tokens = Vec::from_iter(original.parse::<TokenStream>().unwrap_or_default());
        let (Some(TokenTree::Group(arguments)), [arm]) = (tokens.pop(), own) else {
            return self.push("compile_error!(\"this mutant cannot be switched\")");
        };
        let (function, arguments) = (TokenStream::from_iter(tokens), arguments.stream());
        self.push(&format!("mutanchor_switch::entry!({}, [{function}], [{arguments}])", arm.slot));
        self.push(&"\n".repeat(original.matches('\n').count()));
    }

    /// A mutated field keeps the switches in its conditions, so that it differs from the original by its edits alone.
    fn field(&mut self, site: &Site, own: &[Arm], nested: &[Arm]) {
        for arm in own {
            let mut variant =
                Writer { output: Instrumented::default(), derives: Vec::new(), ..*self };
            let mut edits = arm.edits.clone();
            edits.sort_by_key(|edit| edit.start);
            let mut done = site.range.start;
            for (end, replacement, next) in edits
                .iter()
                .map(|edit| (edit.start, edit.replacement.as_str(), edit.end))
                .chain([(site.range.end, "", 0)])
            {
                let kept = Vec::from_iter(
                    nested.iter().filter(|other| covers(&(done..end), &other.site.range)).cloned(),
                );
                variant.span(done..end, &kept);
                variant.push(replacement);
                done = next;
            }
            let field = one_line(&variant.output.text).unwrap_or_default();
            self.blaming([arm.slot], |writer| {
                writer.push(&format!("#[mutanchor({}, {{ {field} }})] ", arm.slot))
            });
        }
        self.span(site.range.clone(), nested);
    }
}
