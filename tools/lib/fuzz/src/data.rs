//! Streams, settings, and what tests, programs and compilers write.

use clap::ValueEnum;
use mutanchor_prove::interface::Interface;
use mutanchor_prove::package::{Package, discriminator};
use mutanchor_records::{Settings, Shard, secrets, stream};
use mutanchor_render::{Format, Report, Sources};
use mutanchor_sandbox::process::{End, Finished};
use mutanchor_score::GateArgs;
use mutanchor_toolchain::wire::{self, Account, Call, Instruction};
use mutanchor_toolchain::{Rejection, Trace};

/// Whatever score takes, every report can show.
pub fn stream(bytes: &[u8]) {
    drop((stream::read_any(bytes), stream::read_scored(bytes), stream::read_with_drafts(bytes)));
    let Ok(verdicts) = stream::read_verdicts(bytes) else { return };
    let gate = GateArgs { max_survivors: Some(0), ..GateArgs::default() };
    let Ok(score) = mutanchor_score::score(&verdicts, &gate, None) else { return };
    let (report, sources) = (Report { verdicts, score }, Sources::default());
    for format in Format::value_variants() {
        report.render(*format, &sources).unwrap();
    }
    let saved = Report::from_json(&report.render(Format::Json, &sources).unwrap()).unwrap();
    assert_eq!(saved.verdicts, report.verdicts);
}

pub fn text(bytes: &[u8]) {
    if let Some(call) = wire::receive::<Call>(&mut &bytes[..]) {
        let mut sent = Vec::new();
        wire::send(&call, &mut sent).unwrap();
        assert_eq!(wire::receive(&mut &sent[..]), Some(call));
    }
    let text = String::from_utf8_lossy(bytes).into_owned();
    drop((Settings::parse(&text), text.parse::<Shard>(), Trace::parse(&text).calls_after(1)));
    assert_eq!(secrets::redact(&text) == text, !secrets::has_secret_form(text.as_bytes()));
    let build = Finished { end: End::Exited(1), stdout: String::new(), stderr: text };
    drop(Rejection::of_failed(&build).map(|rejection| rejection.summary()));
}

/// The input is a program's types, then a zero byte, then the data of its `Data`.
pub fn layout(bytes: &[u8]) {
    let (types, data) = bytes.split_at(bytes.iter().position(|byte| *byte == 0).unwrap_or(0));
    let source = "#[program] mod it { fn call(ctx: Context<Call>, data: Data) {} }".to_owned();
    let files = [source, String::from_utf8_lossy(types).into_owned()];
    let interface = Interface(vec![Package::new(Some([0; 32]), files)]);
    let after =
        |space, name| [&discriminator(space, name), data.get(1..).unwrap_or_default()].concat();
    let call = Instruction { data: after("global", "call"), ..Instruction::default() };
    let account = Account { data: after("account", "Data"), ..Account::default() };
    let (arguments, fields) = (interface.decode(&call).arguments, interface.fields(&account));
    for (fields, data, start) in [(arguments, call.data, 8), (fields, account.data, 0)] {
        assert!(fields.iter().flat_map(|field| &data[field.range.clone()]).eq(&data[start..]));
        for field in fields {
            let (least, most) = field.bounds();
            assert!(field.number(&data).is_none_or(|number| (least..=most).contains(&number)));
            assert!(field.key(&data).is_none() || field.text(&data).is_none());
        }
    }
}
