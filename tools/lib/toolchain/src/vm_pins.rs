//! Releases of LiteSVM that allow newer versions of Agave's crates than they compile with.

use anyhow::Result;
use cargo_metadata::semver::{Version, VersionReq};
use mutanchor_records::{Exit, Suite};

use crate::lockfile::Lockfile;

const AFFECTED_LITESVM: &str = ">=0.17, <=0.18.1";
/// Holding these two at `COMPATIBLE_AGAVE` holds all of Agave's crates there.
const PINNED_CRATES: [&str; 2] = ["solana-fee", "solana-program-runtime"];
const COMPATIBLE_AGAVE: &str = "~4.3";

/// The arguments for `cargo add --dev` that make the locked LiteSVM compile, if `lockfile` needs any.
pub fn find_required_pins(lockfile: &Lockfile) -> Option<[String; 2]> {
    let is_locked = |name: &str, requirement: &str| {
        let requirement = VersionReq::parse(requirement).expect("a constant requirement");
        lockfile.packages().any(|package| {
            package.name() == name
                && package.is_from_crates_io()
                && Version::parse(package.version())
                    .is_ok_and(|version| requirement.matches(&version))
        })
    };
    let needs_pins = is_locked("litesvm", AFFECTED_LITESVM)
        && PINNED_CRATES.iter().any(|name| !is_locked(name, COMPATIBLE_AGAVE));
    needs_pins.then(|| PINNED_CRATES.map(|name| format!("{name}@{COMPATIBLE_AGAVE}")))
}

/// Fails if one of `suites` depends on LiteSVM and the lock file needs pins, with the commands that add them.
pub fn require_compatible_versions(lockfile_text: &str, suites: &[Suite]) -> Result<()> {
    let lockfile = Lockfile::parse(lockfile_text)?;
    if !suites.iter().any(|suite| lockfile.follow(&suite.package, &["litesvm"]).is_some()) {
        return Ok(());
    }
    let Some(pins) = find_required_pins(&lockfile) else { return Ok(()) };
    Err(Exit::BrokenProject.because(format!(
        "LiteSVM does not compile with the versions of Agave's crates in Cargo.lock, so `cargo test` fails too\n\
         In the package of your tests, run `cargo add --dev {}`, then `cargo update --recursive litesvm`.",
        pins.join(" ")
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pins_are_required_only_for_an_affected_litesvm_beside_newer_crates() {
        for (litesvm, fee, runtime, expected) in [
            ("0.18.1", "4.4.0", "4.4.0", true),
            ("0.18.1", "4.4.0", "4.3.2", true),
            ("0.18.1", "4.3.2", "4.3.2", false),
            ("0.16.0", "4.2.2", "4.2.2", false),
            ("0.19.0", "4.4.0", "4.4.0", false),
        ] {
            let packages =
                [("litesvm", litesvm), ("solana-fee", fee), ("solana-program-runtime", runtime)];
            let text = String::from_iter(packages.map(|(name, version)| {
                format!("[[package]]\nname = '{name}'\nversion = '{version}'\nsource = 'registry+crates.io-index'\n")
            }));
            assert_eq!(
                find_required_pins(&Lockfile::parse(&text).unwrap()).is_some(),
                expected,
                "{text}"
            );
        }
    }
}
