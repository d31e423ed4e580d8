//! Shortens jumps in BPF assembly. One reaches 32,767 instructions, and a function can be longer.
//!
//! A long function is cut into stretches, with an island of jumps between each two. A jump that
//! would cross a whole stretch hops from island to island.

use std::collections::{BTreeSet, HashMap};

/// Two of these and two islands lie within a jump's reach. A line is at most two instructions.
const STRETCH: usize = 4_000;

pub fn shorten(assembly: &str) -> String {
    let (mut output, mut function) = (String::new(), Vec::new());
    for line in assembly.lines() {
        function.push(line);
        if line.starts_with(".Lfunc_end") {
            output += &with_islands(&function, output.len(), STRETCH);
            function.clear();
        }
    }
    output + &function.join("\n") + "\n"
}

/// The part of a jump before its label, and the label.
fn jump(line: &str) -> Option<(&str, &str)> {
    line.rsplit_once("goto ").filter(|(_, label)| label.starts_with(".LBB"))
}

/// Island `n` follows stretch `n`. `serial` keeps this function's labels apart from others'.
fn with_islands(lines: &[&str], serial: usize, stretch: usize) -> String {
    let stretches = Vec::from_iter(lines.chunks(stretch));
    let mut homes = HashMap::new();
    for (number, lines) in stretches.iter().enumerate() {
        homes.extend(lines.iter().filter_map(|line| Some((line.strip_suffix(':')?, number))));
    }
    let mut islands = vec![BTreeSet::new(); stretches.len()];
    let stop = |island: usize, label: &str| format!("{label}_via_{island}");
    let mut bodies = vec![String::new(); stretches.len()];
    for (number, lines) in stretches.iter().enumerate() {
        for line in *lines {
            bodies[number] +=
                &match jump(line).filter(|(_, label)| homes[label].abs_diff(number) > 1) {
                    Some((condition, label)) => {
                        let home = homes[label];
                        for island in &mut islands[number.min(home)..number.max(home)] {
                            island.insert(label);
                        }
                        let first = if home > number { number } else { number - 1 };
                        format!("{condition}goto {}\n", stop(first, label))
                    }
                    None => format!("{line}\n"),
                };
        }
    }
    for (number, labels) in islands.iter().enumerate().filter(|(_, labels)| !labels.is_empty()) {
        let shore = format!(".Lshore_{serial}_{number}");
        bodies[number] += &format!("\tgoto {shore}\n");
        for label in labels {
            let next = match homes[label] {
                home if home > number + 1 => stop(number + 1, label),
                home if home < number => stop(number - 1, label),
                _ => label.to_string(),
            };
            bodies[number] += &format!("{}:\n\tgoto {next}\n", stop(number, label));
        }
        bodies[number] += &format!("{shore}:\n");
    }
    bodies.concat()
}
