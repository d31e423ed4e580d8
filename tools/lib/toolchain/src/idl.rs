//! `target/idl` and `target/types`, as `anchor build` writes them.
//!
//! With its `idl-build` feature, a program has tests that each print a part of its IDL.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use heck::{ToLowerCamelCase, ToPascalCase};
use mutanchor_records::{Artifacts, Exit, File, Program, Project, Store, Visibility};
use mutanchor_sandbox::progress::Task;
use mutanchor_sandbox::{Bench, build_environment};
use serde_json::{Value, json};
use toml_edit::DocumentMut;

use crate::{Rejection, cargo_test};

/// The keys whose values are names, which TypeScript spells in camel case.
const NAME_KEYS: [&str; 5] = ["name", "path", "account", "relations", "generic"];

/// Both files for each program of a build. No mutant changes them, so any build of the project will do.
pub fn idl_files(
    store: &Store,
    project: &Project,
    artifacts: &Artifacts,
) -> Result<BTreeMap<Utf8PathBuf, File>> {
    let mut files = BTreeMap::new();
    let programs = project.programs.iter().chain(&project.other_programs);
    for program in programs
        .filter(|program| program.builds_idl && artifacts.programs.contains_key(&program.name))
    {
        let idl = assemble(&printed(store, project, program, artifacts)?)
            .with_context(|| format!("`{}` printed no IDL that can be read", program.name))?;
        let mut typed = idl.clone();
        to_camel_case(&mut typed, false);
        let name = &program.name;
        let texts = [
            (format!("target/idl/{name}.json"), format!("{idl:#}\n")),
            (
                format!("target/types/{name}.ts"),
                format!("export type {} = {typed:#};\n", name.to_pascal_case()),
            ),
        ];
        for (path, text) in texts {
            files.insert(
                path.into(),
                File {
                    content: store.put(text.as_bytes(), Visibility::Public)?,
                    executable: false,
                },
            );
        }
    }
    Ok(files)
}

fn printed(
    store: &Store,
    project: &Project,
    program: &Program,
    artifacts: &Artifacts,
) -> Result<String> {
    let key = ("idl", &project.tree, program, build_environment(project)?);
    if let Some(text) = store.recall(&key) {
        return Ok(text);
    }
    let _task = Task::start(&format!("Building the IDL of `{}`", program.name));
    let mut bench = Bench::for_tests(store)?;
    bench.install(store, artifacts)?;
    let anchor = fs::read_to_string(bench.path(&project.anchor_root.join("Anchor.toml")))
        .unwrap_or_default();
    let resolves = anchor
        .parse::<DocumentMut>()
        .ok()
        .and_then(|anchor| anchor.get("features")?.get("resolution")?.as_bool());
    let manifest = bench.path(&program.manifest);
    let build = cargo_test(&bench, |cargo| {
        cargo.args(["--lib", "--features=idl-build", "--manifest-path"]).arg(&manifest);
        cargo.args(program.feature_arguments(&project.settings));
        cargo.args(["__anchor_private_print_idl", "--", "--show-output", "--quiet"]);
        cargo.env(
            "ANCHOR_IDL_BUILD_RESOLUTION",
            if resolves == Some(false) { "FALSE" } else { "TRUE" },
        );
        cargo
            .env("ANCHOR_IDL_BUILD_SKIP_LINT", "TRUE")
            .env("ANCHOR_IDL_BUILD_PROGRAM_PATH", manifest.with_file_name(""));
    })?;
    if !build.succeeded() {
        let output = Rejection::output_of(&build);
        return Err(Exit::BrokenProject.because(format!(
            "the IDL of `{}` does not build\n{output}\nMake `anchor idl build` pass.",
            program.name
        )));
    }
    store.remember(&key, &build.stdout, Visibility::Private)?;
    Ok(build.stdout)
}

fn assemble(printed: &str) -> Result<Value> {
    let (mut idl, mut address) = (Value::Null, String::new());
    let mut lists: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    let items = |list: Value| if let Value::Array(items) = list { items } else { Vec::new() };
    for section in printed.split("--- IDL begin ").skip(1) {
        let (kind, rest) = section.split_once(" ---\n").context("a part has no title")?;
        let body = rest.split("--- IDL end").next().unwrap_or(rest);
        match kind {
            "address" => address = body.chars().filter(char::is_ascii_alphanumeric).collect(),
            "program" => idl = serde_json::from_str(body)?,
            "const" => lists.entry("constants").or_default().push(serde_json::from_str(body)?),
            "errors" => {
                lists.entry("errors").or_default().extend(items(serde_json::from_str(body)?))
            }
            "event" => {
                let mut event: Value = serde_json::from_str(body)?;
                lists.entry("events").or_default().push(event["event"].take());
                lists.entry("types").or_default().extend(items(event["types"].take()));
            }
            _ => {}
        }
    }
    let fields = idl.as_object_mut().context("the program's part is missing")?;
    fields.insert("address".into(), json!(address));
    for key in ["accounts", "instructions", "types"] {
        lists.entry(key).or_default().extend(fields.remove(key).into_iter().flat_map(items));
    }
    for (key, mut list) in
        lists.into_iter().filter(|(key, list)| *key == "instructions" || !list.is_empty())
    {
        if key != "errors" {
            list.sort_by_cached_key(|item| {
                item["name"].as_str().map(|name| (last_name(name).to_owned(), name.to_owned()))
            });
            list.dedup_by(|a, b| a["name"] == b["name"]);
        }
        fields.insert(key.into(), list.into());
    }
    shorten_paths(&mut idl);
    Ok(idl)
}

fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// A type goes by its own name, unless another has that name too.
fn shorten_paths(idl: &mut Value) {
    let mut paths: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    each_path(idl, &mut |path| {
        paths.entry(last_name(path).into()).or_default().extend([path.clone()])
    });
    each_path(idl, &mut |path| {
        if paths[last_name(path)].len() == 1 {
            *path = last_name(path).into();
        }
    });
}

fn each_path(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    let is_word = |part: &str| part.chars().all(|c| c.is_alphanumeric() || c == '_');
    match value {
        Value::String(text) if text.contains("::") && text.split("::").all(is_word) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_path(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_path(field, visit)),
        _ => {}
    }
}

fn to_camel_case(value: &mut Value, is_name: bool) {
    match value {
        Value::String(text) if is_name => {
            *text = Vec::from_iter(text.split('.').map(str::to_lower_camel_case)).join(".")
        }
        Value::Array(items) => items.iter_mut().for_each(|item| to_camel_case(item, is_name)),
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(key, field)| to_camel_case(field, NAME_KEYS.contains(&key.as_str()))),
        _ => {}
    }
}
