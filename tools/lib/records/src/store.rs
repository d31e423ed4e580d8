//! The content-addressed store, where lines keep what is too large for them.

use std::fs;
use std::io::{self, Read, Write};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::hash::canonical_json;
use crate::store_marker::{self, HASH_DIRECTORIES, TEMPORARY_PREFIX, TRIM_STAMP, WORK_DIRECTORY};
use crate::{Hash, secrets};

/// Where the store is.
#[derive(Clone, Debug, clap::Args)]
pub struct StoreArgs {
    /// Directory for snapshots, binaries and build caches [default: mutanchor in your cache directory]
    #[arg(long, env = "MUTANCHOR_CACHE", value_name = "DIR", global = true)]
    pub cache: Option<Utf8PathBuf>,
    /// How large the store may grow; past that, what was used longest ago goes
    #[arg(
        long,
        env = "MUTANCHOR_CACHE_LIMIT",
        value_name = "GIB",
        default_value_t = 20.0,
        global = true
    )]
    pub cache_limit: f64,
}

impl StoreArgs {
    /// Opens the store, creating it if need be. It recalls only the results of this `release` of the tools.
    pub fn open(&self, release: &'static str) -> Result<Store> {
        Ok(Store { release, ..Store::open(&self.root()?)? })
    }

    /// The store, if there is one, for reading objects.
    pub fn existing(&self) -> Option<Store> {
        Some(Store { root: self.root().ok().filter(|root| root.is_dir())?, release: "" })
    }

    fn root(&self) -> Result<Utf8PathBuf> {
        if let Some(root) = &self.cache {
            return Ok(root.clone());
        }
        let cache =
            dirs::cache_dir().context("there is no home directory\nName a store with --cache.")?;
        Ok(Utf8PathBuf::try_from(cache)?.join("mutanchor"))
    }
}

/// Which part of the store holds an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// A CI cache may hold it. What has a secret in it is kept private even so.
    Public,
    /// It may be a secret, and stays on this machine.
    Private,
}

impl Visibility {
    fn of(self, bytes: &[u8]) -> Self {
        if self == Self::Public && secrets::are_in(bytes, secrets::Scope::All) {
            Self::Private
        } else {
            self
        }
    }
}

const PARTS: [Visibility; 2] = [Visibility::Public, Visibility::Private];

/// Reads a file, and marks it as used now.
fn read(path: &Utf8Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (fs::File::open(path)?, Vec::new());
    file.read_to_end(&mut bytes)?;
    // A store that cannot be written to can still be read.
    let _ = file.set_modified(SystemTime::now());
    Ok(bytes)
}

/// A directory of objects named by their hash.
#[derive(Clone, Debug)]
pub struct Store {
    root: Utf8PathBuf,
    release: &'static str,
}

impl Store {
    fn open(root: &Utf8Path) -> Result<Self> {
        use std::os::unix::fs::DirBuilderExt;
        store_marker::check_ownership(root)?;
        let create = || {
            fs::create_dir_all(root.join("public/objects"))?;
            fs::DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(root.join("private/objects"))?;
            root.canonicalize_utf8()
        };
        let root = create().with_context(|| format!("cannot create the store in {root}"))?;
        store_marker::write_marker(&root)?;
        Ok(Self { root, release: "" })
    }

    /// The store's own directory.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The private directory in which builds and tests run.
    pub fn work_dir(&self) -> Utf8PathBuf {
        self.root.join(WORK_DIRECTORY)
    }

    /// The directories whose files can each be removed by themselves.
    pub fn shelves(&self) -> [Utf8PathBuf; 5] {
        HASH_DIRECTORIES.map(|shelf| self.root.join(shelf))
    }

    /// The file that records when the store was last trimmed.
    pub fn get_trim_stamp(&self) -> Utf8PathBuf {
        self.root.join(TRIM_STAMP)
    }

    /// Whether Mutanchor writes `path`, an entry of `work_dir` or of one of the `shelves`.
    pub fn owns_entry(&self, path: &Utf8Path) -> bool {
        store_marker::is_store_entry(&self.root, path)
    }

    fn path(&self, shelf: &str, hash: &Hash, visibility: Visibility) -> Utf8PathBuf {
        let part = match visibility {
            Visibility::Public => "public",
            Visibility::Private => "private",
        };
        self.root.join(part).join(shelf).join(hash.as_str())
    }

    /// No reader ever sees part of a file.
    fn write(&self, path: &Utf8Path, bytes: &[u8]) -> Result<()> {
        let write = || -> Result<()> {
            let directory = path.parent().unwrap_or(&self.root);
            fs::create_dir_all(directory)?;
            let mut file = tempfile::NamedTempFile::with_prefix_in(TEMPORARY_PREFIX, directory)?;
            file.write_all(bytes)?;
            file.persist(path)?;
            Ok(())
        };
        write().with_context(|| format!("cannot write to the store in {}", self.root))
    }

    /// Keeps the result of some work, under all that determines it.
    pub fn remember(
        &self,
        key: &impl Serialize,
        value: &impl Serialize,
        visibility: Visibility,
    ) -> Result<()> {
        let json = canonical_json(value);
        let checked = [Hash::of_bytes(&json).as_str().as_bytes(), &json].concat();
        let name = Hash::of(&(self.release, key));
        self.write(&self.path("results", &name, visibility.of(&json)), &checked)
    }

    /// The result that was kept under this key. A damaged one is as good as none.
    pub fn recall<T: DeserializeOwned>(&self, key: &impl Serialize) -> Option<T> {
        let name = Hash::of(&(self.release, key));
        let bytes =
            PARTS.into_iter().find_map(|part| read(&self.path("results", &name, part)).ok())?;
        let (hash, json) = bytes.split_at_checked(name.as_str().len())?;
        serde_json::from_slice(json)
            .ok()
            .filter(|_| hash == Hash::of_bytes(json).as_str().as_bytes())
    }

    /// The part that holds this object, if either does.
    pub fn visibility(&self, hash: &Hash) -> Option<Visibility> {
        PARTS.into_iter().find(|part| self.path("objects", hash, *part).exists())
    }

    /// Stores bytes. A damaged copy of them is replaced.
    pub fn put(&self, bytes: &[u8], visibility: Visibility) -> Result<Hash> {
        let hash = Hash::of_bytes(bytes);
        let actual_visibility = visibility.of(bytes);
        let path = self.path("objects", &hash, actual_visibility);
        if !read(&path).is_ok_and(|stored| stored == bytes) {
            self.write(&path, bytes)?;
        }
        // An earlier run may not have known that these bytes hold a secret.
        let public_path = self.path("objects", &hash, Visibility::Public);
        if actual_visibility != visibility && public_path.exists() {
            fs::remove_file(&public_path)
                .with_context(|| format!("cannot remove {public_path}"))?;
        }
        Ok(hash)
    }

    /// Reads an object, and checks it against its name.
    pub fn get(&self, hash: &Hash) -> Result<Vec<u8>> {
        let Some(visibility) = self.visibility(hash) else {
            bail!(
                "the store in {} has no object {hash:.12}\n\
                 Give every tool the same --cache, and start again from mutanchor-locate.",
                self.root
            );
        };
        let path = self.path("objects", hash, visibility);
        let bytes = read(&path).with_context(|| format!("cannot read {path}"))?;
        if Hash::of_bytes(&bytes) != *hash {
            bail!("{path} is damaged\nStart again from mutanchor-locate, which replaces it.");
        }
        Ok(bytes)
    }

    /// Notes where on this machine a snapshot was taken, which no line may say.
    pub fn set_origin(&self, tree: &Hash, directory: &Utf8Path) -> Result<()> {
        self.write(&self.path("origins", tree, Visibility::Private), directory.as_str().as_bytes())
    }

    /// The workspace root of which this snapshot was last taken.
    pub fn origin(&self, tree: &Hash) -> Option<Utf8PathBuf> {
        fs::read_to_string(self.path("origins", tree, Visibility::Private)).ok().map(Into::into)
    }

    /// Stores a value as canonical JSON.
    pub fn put_json(&self, value: &impl Serialize, visibility: Visibility) -> Result<Hash> {
        self.put(&canonical_json(value), visibility)
    }

    /// Reads a value that `put_json` stored.
    pub fn get_json<T: DeserializeOwned>(&self, hash: &Hash) -> Result<T> {
        serde_json::from_slice(&self.get(hash)?)
            .with_context(|| format!("object {hash:.12} is not what the input says it is"))
    }
}
