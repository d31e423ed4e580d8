//! The static library that rustc writes: the program's bitcode, and that of compiler-builtins.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol};

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

pub struct Archive<'a> {
    modules: Vec<&'a [u8]>,
    builtins: HashMap<&'a str, &'a [u8]>,
}

impl<'a> Archive<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut archive = Self { modules: Vec::new(), builtins: HashMap::new() };
        for member in ArchiveFile::parse(bytes).context("rustc wrote no static library")?.members()
        {
            let data = member?.data(bytes)?;
            if data.starts_with(BITCODE_MAGIC) {
                archive.modules.push(data);
            } else if let Ok(object) = object::File::parse(data)
                && let Some(bitcode) = object.section_by_name(".llvmbc")
            {
                for symbol in
                    object.symbols().filter(|symbol| symbol.is_global() && symbol.is_definition())
                {
                    archive.builtins.insert(symbol.name()?, bitcode.data()?);
                }
            }
        }
        Ok(archive)
    }

    /// The whole program, which link-time optimisation made one module.
    pub fn program(&self) -> Result<&'a [u8]> {
        match self.modules[..] {
            [module] => Ok(module),
            _ => bail!(
                "rustc wrote {} modules of bitcode, and the stock toolchain needs one",
                self.modules.len()
            ),
        }
    }

    /// The module of compiler-builtins that defines `symbol`.
    pub fn builtin(&self, symbol: &str) -> Option<&'a [u8]> {
        self.builtins.get(symbol).copied()
    }
}
