//! The store's limit, and emptying it.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::time::{Duration, SystemTime};

use mutanchor_records::Hash;

use crate::support::{Project, files_below, finish};

/// A store with a megabyte in each of these files, last used so many days ago.
fn store_with(files: &[(impl AsRef<str>, u64)]) -> Project {
    let store = Project::with_files(&[]);
    store.run("mutanchor clean --cache .").success();
    for (path, days) in files {
        let path = path.as_ref();
        store.write(path, &"x".repeat(1 << 20));
        let used = SystemTime::now() - Duration::from_secs(days * 86_400);
        File::open(store.root.join(path)).unwrap().set_modified(used).unwrap();
    }
    store
}

#[test]
fn past_its_limit_the_store_loses_what_was_used_longest_ago() {
    let files = [
        ("public/objects", 9),
        ("private/results", 20),
        ("public/results", 3),
        ("public/objects", 0),
    ]
    .map(|(directory, days)| (format!("{directory}/{}", Hash::of(&days)), days));
    let (store, project) = (store_with(&files), Project::demo("vault"));
    let left_under = |gibibytes: f64| {
        let empty = project.pipe("", "mutanchor-locate | mutanchor-mutate --operator reload_drop");
        let mut exec = project.command(&format!("mutanchor-exec --cache-limit {gibibytes}"));
        finish(exec.env("MUTANCHOR_CACHE", &store.root), &empty).success();
        files.each_ref().map(|(path, _)| store.root.join(path).exists())
    };
    assert_eq!(left_under(1.0), [true; 4]);
    assert_eq!(left_under(2.5 / 1024.0), [false, false, true, true]);
    assert_eq!(left_under(0.0), [false, false, false, true]);
}

#[test]
fn clean_empties_the_store_and_touches_nothing_else() {
    let store = store_with(&[
        (format!("public/objects/{}", Hash::of(&0)).as_str(), 0),
        ("private/work/notes/kept.txt", 0),
        ("public/objects/kept.txt", 0),
        ("private/work/bench-onhost/tree/b", 0),
        ("private/work/bench-onhost/lock", 0),
        ("notes.txt", 0),
    ]);
    let outside = Project::with_files(&[("kept.txt", "")]);
    for link in ["private/work/bench-onhost/tree/link", "private/work/bench-onhost/link"] {
        symlink(&outside.root, store.root.join(link)).unwrap();
    }
    let clean = || store.run("mutanchor clean --cache .");
    let lock = File::open(store.root.join("private/work/bench-onhost/lock")).unwrap();
    lock.lock().unwrap();
    clean().refuses(1, &["a run is using the store"]);
    lock.unlock().unwrap();
    assert!(clean().success().starts_with("Removed"));
    let left = Vec::from_iter(files_below(&store.root).into_iter().map(|(path, _)| path));
    assert_eq!(
        left,
        [
            "notes.txt",
            "private/CACHEDIR.TAG",
            "private/work/bench-onhost/lock",
            "private/work/notes/kept.txt",
            "public/objects/kept.txt"
        ]
    );
    assert!(fs::exists(outside.root.join("kept.txt")).unwrap());
}

#[test]
fn a_users_directory_with_the_stores_layout_is_refused_and_unchanged() {
    for path in [
        "private/work/notes.txt",
        "private/work/run-20260101/data.csv",
        "private/letter.txt",
        "public/index.html",
    ] {
        let site = Project::with_files(&[(path, "kept")]);
        site.run("mutanchor clean --cache .")
            .refuses(1, &["is not a store", path.trim_end_matches("/data.csv")]);
        assert_eq!(files_below(&site.root), [(path.into(), b"kept".to_vec())]);
    }
}

#[test]
fn an_unmarked_store_is_adopted() {
    let object = format!("public/objects/{}", Hash::of(&0));
    let store = Project::with_files(&[(&object, ""), ("private/work/bench-onsbpf/lock", "")]);
    store.run("mutanchor clean --cache .").success();
    assert_eq!(
        Vec::from_iter(files_below(&store.root).into_iter().map(|(path, _)| path)),
        ["private/CACHEDIR.TAG", "private/work/bench-onsbpf/lock"]
    );
}
