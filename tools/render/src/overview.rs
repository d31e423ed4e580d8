//! What was found in a project, before anything is built.

use mutanchor_records::{Project, Source};

use crate::terminal::joined;

/// What `init` prints.
pub fn program_map(sources: &[Source], project: &Project) -> String {
    let mut lines = Vec::new();
    lines.extend(files(sources));
    for source in sources.iter().filter(|source| source.is_anchor()) {
        lines.push(format!("program {} ({})", source.program, source.root));
        for instruction in &source.instructions {
            lines.push(format!("  {}", instruction.name));
            let roles = [
                ("handler", std::slice::from_ref(&instruction.handler)),
                ("accounts", &instruction.accounts),
                ("calls", &instruction.helpers),
            ];
            for (role, items) in roles {
                lines.extend(items.iter().map(|item| {
                    format!("    {role:8}  {}:{}  {}", item.file, item.line, item.name)
                }));
            }
        }
    }
    lines.extend(suites(project));
    joined(lines)
}

/// What `mutanchor doctor` prints.
pub fn diagnosis(
    sources: &[Source],
    project: &Project,
    toolchain: Option<&str>,
    obstacles: &[String],
) -> String {
    let mut lines = Vec::new();
    lines.extend(files(sources));
    for source in sources.iter().filter(|source| source.is_anchor()) {
        let count = source.instructions.len();
        lines.push(format!(
            "program: {} ({}), Anchor {}, instructions: {count}",
            source.program, source.root, source.anchor
        ));
        lines.extend(
            (!source.features.is_empty())
                .then(|| format!("  features: {}", source.features.join(", "))),
        );
    }
    lines.extend(project.libraries.iter().map(|library| format!("library: {}", library.package)));
    let needed = project.programs.iter().filter(|program| !program.selected);
    lines.extend(needed.map(|program| format!("built for the tests: {}", program.name)));
    lines.extend(toolchain.map(|toolchain| format!("toolchain: {toolchain}")));
    lines.extend(suites(project));
    for obstacle in obstacles {
        let mut text = obstacle.lines();
        lines.extend(text.next().map(|first| format!("in the way: {first}")));
        lines.extend(text.map(|line| format!("  {line}")));
    }
    lines.extend(
        obstacles.is_empty().then(|| "Nothing is in the way. Nothing was built or tested.".into()),
    );
    joined(lines)
}

fn files(sources: &[Source]) -> impl Iterator<Item = String> {
    sources
        .iter()
        .flat_map(|source| &source.files)
        .map(|(file, language)| format!("{language}: {file}"))
}

fn suites(project: &Project) -> Vec<String> {
    if !project.settings.command.is_empty() {
        return vec![format!("command: {}", project.settings.command.join(" "))];
    }
    let mut lines = Vec::new();
    for (suite, files) in project.describe_suites() {
        lines.push(format!("suite: {suite}"));
        lines.extend(files.iter().map(|file| format!("  {file}")));
    }
    lines.extend(lines.is_empty().then(|| "No tests were found for this.".into()));
    lines.extend(project.left_out(None).iter().map(|note| format!("note: {note}")));
    lines
}
