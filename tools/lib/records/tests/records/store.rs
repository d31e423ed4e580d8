//! What the store keeps, in which part, and what it refuses to give back.

use std::fs;

use camino::Utf8Path;
use mutanchor_records::Visibility::{Private, Public};
use mutanchor_records::{File, Hash, Store, StoreArgs, Tree, secrets};
use tempfile::TempDir;

fn args(directory: &TempDir) -> StoreArgs {
    let cache = Utf8Path::from_path(directory.path()).map(|path| path.join("store"));
    StoreArgs { cache, cache_limit: 1.0 }
}

fn new_store() -> (TempDir, Store) {
    let directory = tempfile::tempdir().unwrap();
    let store = args(&directory).open("first").unwrap();
    (directory, store)
}

fn tree_of(store: &Store, files: &[(&str, &str, bool)]) -> Tree {
    let file = |(path, text, is_public): &(&str, &str, bool)| {
        let content = store.put(text.as_bytes(), if *is_public { Public } else { Private });
        (path.into(), File { content: content.unwrap(), executable: false })
    };
    Tree { files: files.iter().map(file).collect(), ..Tree::default() }
}

#[test]
fn a_damaged_object_is_refused_until_it_is_put_again() {
    let (_directory, store) = new_store();
    let hash = store.put(b"whole", Public).unwrap();
    let path = store.shelves()[0].join(hash.as_str());
    fs::write(&path, "spoilt").unwrap();
    assert!(store.get(&hash).unwrap_err().to_string().contains("is damaged"));
    store.put(b"whole", Public).unwrap();
    assert_eq!(store.get(&hash).unwrap(), b"whole");
    let absent = store.get(&Hash::of_bytes(b"")).unwrap_err().to_string();
    assert!(absent.contains("has no object e3b0c44298fc\n"), "{absent}");
}

#[test]
fn a_result_is_recalled_only_whole_under_its_key_and_by_its_release() {
    let (directory, store) = new_store();
    store.remember(&"key", &7, Public).unwrap();
    assert_eq!([store.recall(&"key"), store.recall(&"other")], [Some(7), None]);
    assert_eq!(args(&directory).open("second").unwrap().recall::<u8>(&"key"), None);
    let path = fs::read_dir(&store.shelves()[1]).unwrap().next().unwrap().unwrap().path();
    fs::write(&path, fs::read_to_string(&path).unwrap() + "0").unwrap();
    assert_eq!(store.recall::<u8>(&"key"), None);
}

#[test]
fn looking_for_a_store_makes_none() {
    let directory = tempfile::tempdir().unwrap();
    assert!(args(&directory).existing().is_none());
    let hash = args(&directory).open("first").unwrap().put(b"kept", Public).unwrap();
    assert_eq!(args(&directory).existing().unwrap().get(&hash).unwrap(), b"kept");
}

#[test]
fn a_written_file_and_its_listing_are_as_private_as_what_they_come_from() {
    let (_directory, store) = new_store();
    for (is_public, part) in [(true, Public), (false, Private)] {
        let mut tree = tree_of(&store, &[("a", &format!("{part:?}"), is_public), ("b", "", true)]);
        tree.write(&store, "a".into(), &format!("new {part:?}")).unwrap();
        assert_eq!(tree.read(&store, "a".into()).unwrap(), format!("new {part:?}"));
        let hashes = [tree.files[Utf8Path::new("a")].content.clone(), tree.save(&store).unwrap()];
        assert_eq!(hashes.map(|hash| store.visibility(&hash)), [Some(part); 2]);
    }
}

#[test]
fn what_holds_a_secret_is_private_whoever_stores_it() {
    let (_directory, store) = new_store();
    let tree = tree_of(
        &store,
        &[
            (
                ".env.local",
                "# only-a-comment\nSHORT=1234567\nA='eight-ch' # why\nB=eight-chars-on",
                false,
            ),
            ("keys/a.pem", "a-line-of-base-64==\n", false),
            (".npmrc", "_authToken=from-npmrc", false),
            ("notes.txt", "C=no-secret-file", true),
        ],
    );
    secrets::learn(&tree, &store, secrets::Scope::All);
    let part = |text: &str| store.visibility(&store.put(text.as_bytes(), Public).unwrap()).unwrap();
    let keypair = format!("{:?}", [7; 64]);
    for secret in ["eight-ch", "a-line-of-base-64==", "from-npmrc", &keypair] {
        assert_eq!(part(&format!("\0built with {secret}")), Private, "{secret}");
    }
    assert_eq!(part("# only-a-comment 1234567 no-secret-file"), Public);
    assert_eq!(secrets::redact("(eight-chars-on)"), "([redacted])");
    store.remember(&"key", &"eight-ch", Public).unwrap();
    assert!(!store.shelves()[1].exists() && store.recall::<String>(&"key").is_some());
}
