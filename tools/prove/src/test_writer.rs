//! Writes a witness as the body of a Rust test, for the helpers in `guest/chain.rs`.

use std::collections::BTreeMap;

use camino::Utf8Path;
use heck::ToShoutySnakeCase;
use itertools::Itertools;
use mutanchor_records::relative;
use mutanchor_toolchain::wire::{Account, Instruction, Key, Meta, Transaction};

use crate::keys::{self, FEE_PAYER};
use crate::layout::{Field, Kind};
use crate::machine::sets_compute_limit;
use crate::study::Origin;
use crate::suggest::Suggestion;
use crate::words::Words;

/// Bytes on one line of hexadecimal.
const LINE: usize = 36;

pub struct TestWriter<'a>(pub &'a Words<'a>);

fn indented(lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("    {line}"))
}

fn block(start: String, lines: Vec<String>, end: &str) -> Vec<String> {
    [start].into_iter().chain(indented(lines)).chain([end.into()]).collect()
}

impl TestWriter<'_> {
    /// `built_in` are the programs that need no loading.
    pub fn write(&self, built_in: &[Key]) -> Suggestion {
        let Words { found, names, study } = self.0;
        let attempt = &found.attempt;
        let (mut programs, mut lines) =
            (BTreeMap::new(), vec!["let mut chain = Chain::new();".to_owned()]);
        let is_needed =
            |address: &Key| !built_in.contains(address) && attempt.addresses().contains(address);
        for program in study.programs.iter().filter(|program| is_needed(&program.address)) {
            let (name, path) = source_of(&program.origin, &program.address, &study.manifest);
            lines.push(format!("chain.load({}, {name});", self.key(&program.address)));
            programs.insert(name, path);
        }
        let accounts = attempt.addresses().map(|address| attempt.account(address, study));
        let accounts = accounts.filter(|account| account.lamports > 0 && !account.is_fixed);
        lines.extend(
            accounts
                .sorted_by_key(|account| !account.data.is_empty())
                .flat_map(|account| self.set(&account)),
        );
        let mut clock = None;
        for (index, step) in attempt.steps().enumerate() {
            lines.push(String::new());
            if clock.replace(&step.clock) != Some(&step.clock) {
                lines.push(format!(
                    "chain.set_clock({}, {}, {});",
                    step.clock.slot, step.clock.epoch, step.clock.time as i64
                ));
            }
            lines.extend(match index < attempt.before.len() {
                true => block("chain.send(&[".into(), self.calls(step), "]).unwrap();"),
                false => block("let outcome = chain.send(&[".into(), self.calls(step), "]);"),
            });
        }
        lines.extend(self.assertions());
        let code = lines.iter().flat_map(|line| line.split("//").take(1));
        let words = Vec::from_iter(code.flat_map(mutanchor_syntax::words));
        let used = names.all().filter(|(_, name)| words.contains(&name.as_str()));
        let keys = Vec::from_iter(
            used.map(|(key, name)| format!("let {name} = key({:?});", keys::text(key))),
        );
        let body = indented(keys.into_iter().chain([String::new()]).chain(lines));
        Suggestion {
            manifest: study.manifest.clone(),
            imports: study.imports.clone(),
            fee_payer: keys::text(&FEE_PAYER),
            programs,
            body: body.map(|line| line.trim_end().to_owned()).join("\n"),
        }
    }

    fn key(&self, key: &Key) -> String {
        self.0.names.get(key).map_or_else(|| format!("key({:?})", keys::text(key)), String::from)
    }

    fn set(&self, account: &Account) -> Vec<String> {
        let (address, lamports) = (self.key(&account.address), account.lamports);
        if account.data.is_empty() && account.owner == keys::SYSTEM {
            return vec![format!("chain.fund({address}, {lamports});")];
        }
        let fields = self.0.study.interface.fields(account);
        let start = format!("chain.set({address}, {}, {lamports}, &[", self.key(&account.owner));
        block(start, self.parts(&fields, &account.data), "]);")
    }

    fn calls(&self, step: &Transaction) -> Vec<String> {
        let call = |instruction: &Instruction| {
            let decoded = self.0.study.interface.decode(instruction);
            let meta = |(meta, role): (&Meta, &String)| {
                let address = self.key(&meta.address);
                let meta = format!(
                    "{}({address})",
                    if meta.is_writable { "writable" } else { "readonly" }
                );
                (
                    meta,
                    if *role == address || decoded.name.is_none() {
                        String::new()
                    } else {
                        format!(" // {role}")
                    },
                )
            };
            let metas =
                instruction.accounts.iter().zip(&decoded.roles).map(|pair| match meta(pair) {
                    (meta, role) if pair.0.signs => format!("signer({meta}),{role}"),
                    (meta, role) => format!("{meta},{role}"),
                });
            let start =
                decoded.arguments.first().map_or(instruction.data.len(), |first| first.range.start);
            let name = Field {
                name: decoded.name.clone().unwrap_or_default(),
                range: 0..start,
                kind: Kind::Bytes,
            };
            let data =
                self.parts(&[vec![name], decoded.arguments.clone()].concat(), &instruction.data);
            let mut lines = vec![format!("// {}", self.0.call(instruction))];
            lines.extend(block(
                format!("call({}, &[", self.key(&instruction.program)),
                metas.collect(),
                "], &[",
            ));
            lines.extend(indented(data).chain(["]),".into()]));
            lines
        };
        step.instructions
            .iter()
            .filter(|instruction| !sets_compute_limit(instruction))
            .flat_map(call)
            .collect()
    }

    /// A slice of bytes for each field.
    fn parts(&self, fields: &[Field], data: &[u8]) -> Vec<String> {
        let part = |field: &Field| {
            let note = match &field.kind {
                Kind::Variant(variants) => {
                    format!("{}: {}", field.name, variants[usize::from(data[field.range.start])].0)
                }
                _ => field.name.clone(),
            };
            let pieces = self.pieces(field, data).into_iter().enumerate();
            pieces.map(move |(index, piece)| {
                if index > 0 || note == "rest" {
                    format!("{piece},")
                } else {
                    format!("{piece}, // {note}")
                }
            })
        };
        fields.iter().flat_map(part).collect()
    }

    fn pieces(&self, field: &Field, data: &[u8]) -> Vec<String> {
        let bytes = &data[field.range.clone()];
        if let (Some(number), Kind::Integer { signed }) = (field.number(data), &field.kind) {
            let ty = format!("{}{}", if *signed { 'i' } else { 'u' }, 8 * bytes.len());
            return vec![format!("&{ty}::to_le_bytes({number})")];
        }
        if let Some(key) = field.key(data).filter(|key| *key != keys::SYSTEM) {
            return vec![format!("{}.as_ref()", self.key(&key))];
        }
        if let Some(text) = field.text(data) {
            return vec![format!("&text({text:?})")];
        }
        let is_zero = |chunk: &&[u8]| chunk.iter().all(|byte| *byte == 0);
        let runs = bytes.chunks(LINE).chunk_by(is_zero);
        let pieces = runs.into_iter().flat_map(|(is_zero, run)| match is_zero {
            _ if bytes.len() <= 4 => vec![format!("&{bytes:?}")],
            true => vec![format!("&vec![0; {}]", run.map(<[u8]>::len).sum::<usize>())],
            false => run.map(|chunk| format!("&hex({:?})", hex::encode(chunk))).collect(),
        });
        pieces.collect()
    }

    /// What holds on the original.
    fn assertions(&self) -> Vec<String> {
        if let Some(failure) = &self.0.found.original.failure {
            return vec![format!("assert_fails(outcome, {:?});", failure.name)];
        }
        let differing = self.0.differing().filter(|_| self.0.found.mutant.failure.is_none());
        let assertions = differing.flat_map(|(original, mutant)| {
            let address = self.key(&original.address);
            let mut lines = Vec::new();
            if original.lamports != mutant.lamports {
                lines
                    .push(format!("assert_eq!(chain.lamports({address}), {});", original.lamports));
            }
            if original.owner != mutant.owner && original.lamports > 0 {
                lines.push(format!(
                    "assert_eq!(chain.owner({address}), {});",
                    self.key(&original.owner)
                ));
            }
            if original.data.len() != mutant.data.len() {
                lines.push(format!(
                    "assert_eq!(chain.data({address}).len(), {});",
                    original.data.len()
                ));
            }
            for field in self.0.differing_fields(original, mutant).iter().take(3) {
                let expected = self.pieces(field, &original.data).join(", ");
                lines.push(format!(
                    "chain.assert_holds({address}, {}, &[{expected}]); // {}",
                    field.range.start, field.name
                ));
            }
            lines
        });
        ["outcome.unwrap();".to_owned()].into_iter().chain(assertions).collect()
    }
}

/// The name of a static for a program's bytes, and what `include_bytes!` takes.
fn source_of(origin: &Origin, address: &Key, manifest: &Utf8Path) -> (String, String) {
    let (name, variable, path) = match origin {
        Origin::Built(name) => {
            (name.clone(), "CARGO_TARGET_TMPDIR", format!("../deploy/{name}.so"))
        }
        Origin::File(path) => (
            format!("file_{}", path.file_stem().unwrap_or_default()),
            "CARGO_MANIFEST_DIR",
            relative(path, &manifest.with_file_name("")).into(),
        ),
        Origin::Elsewhere => {
            let address = keys::text(address);
            (
                format!("program_{address:.8}"),
                "CARGO_MANIFEST_DIR",
                format!("tests/fixtures/{address}.so"),
            )
        }
    };
    (
        format!("{}_SO", name.to_shouty_snake_case()),
        format!("concat!(env!({variable:?}), {:?})", format!("/{path}")),
    )
}
