//! Reading and writing streams of lines.

use std::io::{self, Read, Write};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Deserializer, Value};
use serde_jsonlines::JsonLinesWriter;

use crate::{
    Batch, Build, Draft, Empty, FORMAT_VERSION, Line, Mutant, Record, Score, Source, Verdict,
    read_input,
};

/// Reads a whole stream of one kind.
pub fn read<R: Record>(input: impl Read) -> Result<Batch<R>> {
    let mut batch = Batch::from(Vec::new());
    for_each_entry::<R>(input, |entry| entry.add_to(&mut batch))?;
    Ok(batch)
}

/// Reads what build takes: mutants, and a user's drafts of more.
pub fn read_with_drafts(input: impl Read) -> Result<(Batch<Mutant>, Vec<Draft>)> {
    let (mut mutants, mut drafts) = (Batch::from(Vec::new()), Vec::new());
    for_each_entry::<Mutant>(input, |entry| match entry.value["kind"] == Draft::KIND {
        true => entry.parse().map(|draft| drafts.push(draft)),
        false => entry.add_to(&mut mutants),
    })?;
    Ok((mutants, drafts))
}

/// Reads what score takes. It leaves out earlier scores, such as those of shards.
pub fn read_verdicts(input: impl Read) -> Result<Batch<Verdict>> {
    let mut verdicts = Batch::from(Vec::new());
    for_each_entry::<Verdict>(input, |entry| match entry.value["kind"] == Score::KIND {
        true => Ok(()),
        false => entry.add_to(&mut verdicts),
    })?;
    ensure!(
        !verdicts.records.is_empty() || !verdicts.empty.is_empty(),
        "the input has a score, but not its verdicts"
    );
    Ok(verdicts)
}

/// Reads what score writes: verdicts, then their score.
pub fn read_scored(input: impl Read) -> Result<(Batch<Verdict>, Score)> {
    let (mut verdicts, mut score) = (Batch::from(Vec::new()), None::<Score>);
    for_each_entry::<Score>(input, |entry| {
        if score.is_some() {
            bail!(
                "line {} comes after the score\nTo merge runs, give all their verdicts to one mutanchor-score.",
                entry.line
            );
        }
        if entry.value["kind"] == Score::KIND {
            score = Some(entry.parse()?);
            return Ok(());
        }
        entry.add_to(&mut verdicts)
    })?;
    let score = score.context("the input ends without a score, so it may be cut\nPipe the verdicts through mutanchor-score.")?;
    let (counted, present) = (
        score.totals.total + score.tests.as_ref().map_or(0, |tests| tests.total),
        verdicts.records.len(),
    );
    if counted != present {
        bail!(
            "the score counts {counted} verdicts, and the input has {present}\nFilter verdicts before mutanchor-score, not after it."
        );
    }
    Ok((verdicts, score))
}

/// A line of any kind that has an `id`.
pub enum Any {
    /// From locate.
    Source(Box<Source>),
    /// From mutate.
    Mutant(Box<Mutant>),
    /// From build.
    Build(Box<Build>),
    /// From exec.
    Verdict(Box<Verdict>),
    /// From score.
    Score(Box<Score>),
}

/// Reads a stream of any kinds, and gives each record the number of its line. `empty` lines and drafts are left out.
pub fn read_any(input: impl Read) -> Result<Vec<(usize, Any)>> {
    let mut records = Vec::new();
    for_each_entry::<Verdict>(input, |entry| {
        let line = entry.line;
        let record = match entry.value["kind"].as_str().unwrap_or_default() {
            Empty::KIND | Draft::KIND => return Ok(()),
            Source::KIND => Any::Source(Box::new(entry.parse()?)),
            Mutant::KIND => Any::Mutant(Box::new(entry.parse()?)),
            Build::KIND => Any::Build(Box::new(entry.parse()?)),
            Score::KIND => Any::Score(Box::new(entry.parse()?)),
            _ => Any::Verdict(Box::new(entry.parse()?)),
        };
        records.push((line, record));
        Ok(())
    })?;
    Ok(records)
}

/// Writes one line for each record.
pub fn write<R: Record>(output: impl Write, batch: &Batch<R>) -> io::Result<()> {
    let mut writer = JsonLinesWriter::new(io::BufWriter::new(output));
    writer.write_all(batch.empty.iter().map(Line::from))?;
    writer.write_all(batch.records.iter().map(Line::from))?;
    writer.flush()
}

/// A JSON value, and the line on which it starts.
struct Entry {
    line: usize,
    value: Value,
}

impl Entry {
    fn add_to<R: Record>(self, batch: &mut Batch<R>) -> Result<()> {
        if self.value["kind"] == Empty::KIND {
            batch.empty.push(self.parse()?);
        } else {
            batch.records.push(self.parse()?);
        }
        Ok(())
    }

    fn parse<R: Record>(self) -> Result<R> {
        let (line, kind, writer) = (self.line, R::KIND, R::WRITER);
        match self.value["kind"].as_str() {
            Some(found) if found == kind => {}
            Some(found) => bail!(
                "line {line} is a `{found}` record, not a `{kind}`\nThis tool reads what {writer} writes."
            ),
            None => bail!(
                "line {line} has no `kind`, so it is no record\nThis tool reads whole lines of what {writer} writes."
            ),
        }
        if self.value["v"] != FORMAT_VERSION {
            bail!(
                "line {line} has format version {}, and this tool reads version {FORMAT_VERSION}\nUse one release of Mutanchor for every stage.",
                self.value["v"]
            );
        }
        serde_json::from_value(self.value)
            .map_err(|error| anyhow!("line {line} is not a valid `{kind}` record: {error}\nKeep every field that schemas/{kind}.schema.json requires."))
    }
}

fn for_each_entry<Expected: Record>(
    input: impl Read,
    mut take: impl FnMut(Entry) -> Result<()>,
) -> Result<()> {
    let bytes = &read_input(input, "the input")?[..];
    let writer = Expected::WRITER;
    if bytes.trim_ascii().is_empty() {
        bail!(
            "there is no input\nThis tool reads what {writer} writes. If that ran, see its error above."
        );
    }
    let mut values = Deserializer::from_slice(bytes).into_iter::<Value>();
    let (mut line, mut counted) = (1, 0);
    loop {
        let start = bytes.len() - bytes[values.byte_offset()..].trim_ascii_start().len();
        line += bytes[counted..start].iter().filter(|byte| **byte == b'\n').count();
        counted = start;
        match values.next() {
            None => return Ok(()),
            Some(Ok(value)) => take(Entry { line, value })?,
            Some(Err(error)) if error.is_eof() => {
                bail!("line {line} is cut short\nRun {writer} again, and pass on whole lines.")
            }
            Some(Err(error)) => {
                bail!(
                    "line {line} is cut or is not JSON: {error}\nRun {writer} again, and pass on whole lines."
                )
            }
        }
    }
}
