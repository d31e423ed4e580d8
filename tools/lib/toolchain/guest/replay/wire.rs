//! What a test process and the process that drives it say of transactions, and its form in bytes.

/// Names the file to which a test process appends each `Call`.
pub const CALLS_VARIABLE: &str = "MUTANCHOR_CALLS_FILE";
/// Names the directory that gets each program that they use, under its address.
pub const PROGRAMS_VARIABLE: &str = "MUTANCHOR_PROGRAMS_DIR";
/// With this set, a test executable runs no test. It answers each `Request` on standard input.
pub const REPLAY_VARIABLE: &str = "MUTANCHOR_REPLAY";
/// While this is set, a test's VM compiles no program.
pub const INTERPRET_VARIABLE: &str = "MUTANCHOR_INTERPRET";

/// An address.
pub type Key = [u8; 32];

/// A value that can be sent. It is written here, since the tests' crates share no serialiser.
pub trait Wire: Sized {
    /// Appends it.
    fn put(&self, bytes: &mut Vec<u8>);
    /// Reads it from the front.
    fn take(bytes: &mut &[u8]) -> Option<Self>;
    /// Appends many. Bytes have a faster way.
    fn put_all(all: &[Self], bytes: &mut Vec<u8>) {
        all.iter().for_each(|one| one.put(bytes));
    }
    /// Reads many.
    fn take_all(count: usize, bytes: &mut &[u8]) -> Option<Vec<Self>> {
        (0..count).map(|_| Self::take(bytes)).collect()
    }
}

fn front<'a>(count: usize, bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (front, rest) = (bytes.get(..count)?, bytes.get(count..)?);
    *bytes = rest;
    Some(front)
}

impl Wire for u8 {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.push(*self);
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Some(front(1, bytes)?[0])
    }
    fn put_all(all: &[Self], bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(all);
    }
    fn take_all(count: usize, bytes: &mut &[u8]) -> Option<Vec<Self>> {
        front(count, bytes).map(Vec::from)
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        (self.len() as u64).put(bytes);
        T::put_all(self, bytes);
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        T::take_all(u64::take(bytes)? as usize, bytes)
    }
}

impl Wire for Key {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(self);
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        front(32, bytes)?.try_into().ok()
    }
}

impl Wire for u64 {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(&self.to_le_bytes());
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Some(Self::from_le_bytes(front(8, bytes)?.try_into().ok()?))
    }
}

impl Wire for bool {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.push(u8::from(*self));
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Some(u8::take(bytes)? != 0)
    }
}

impl Wire for String {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.as_bytes().to_vec().put(bytes);
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Self::from_utf8(Wire::take(bytes)?).ok()
    }
}

/// Writes a value after its length, in one write.
pub fn send(value: &impl Wire, output: &mut impl std::io::Write) -> std::io::Result<()> {
    let mut bytes = vec![0; 8];
    value.put(&mut bytes);
    let length = bytes.len() as u64 - 8;
    bytes[..8].copy_from_slice(&length.to_le_bytes());
    output.write_all(&bytes).and_then(|()| output.flush())
}

/// Reads what `send` wrote. `None` at the end, or if it is cut.
pub fn receive<T: Wire>(input: &mut impl std::io::Read) -> Option<T> {
    use std::io::Read;
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    input.read_exact(&mut length).ok()?;
    input.take(u64::from_le_bytes(length)).read_to_end(&mut bytes).ok()?;
    T::take(&mut &bytes[..])
}

macro_rules! messages {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $ty:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name { $($(#[$field_doc])* pub $field: $ty,)* }

        impl Wire for $name {
            fn put(&self, bytes: &mut Vec<u8>) {
                $(self.$field.put(bytes);)*
            }
            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Wire::take(bytes)?,)* })
            }
        }
    )*};
}

messages! {
    /// An account. One without lamports does not exist.
    Account {
        /// Where it is.
        address: Key,
        /// The program that owns it.
        owner: Key,
        /// Its balance.
        lamports: u64,
        /// Whether it is a program or a sysvar, whose data is left out and which is never set.
        is_fixed: bool,
        /// Its contents.
        data: Vec<u8>,
    }

    /// An account, as an instruction names it.
    Meta {
        /// Which.
        address: Key,
        /// Whether it signs.
        signs: bool,
        /// Whether it may be changed.
        is_writable: bool,
    }

    /// An instruction.
    Instruction {
        /// Its program.
        program: Key,
        /// Its accounts.
        accounts: Vec<Meta>,
        /// Its discriminator and arguments.
        data: Vec<u8>,
    }

    /// The clock.
    Clock {
        /// The slot.
        slot: u64,
        /// The epoch.
        epoch: u64,
        /// The bits of the signed Unix time.
        time: u64,
    }

    /// A transaction, and when it is sent.
    Transaction {
        /// When.
        clock: Clock,
        /// What.
        instructions: Vec<Instruction>,
    }

    /// A transaction that a test sent.
    Call {
        /// Tells the VMs of one test apart.
        vm: u64,
        /// What was sent.
        transaction: Transaction,
        /// Its accounts before.
        before: Vec<Account>,
        /// And after.
        after: Vec<Account>,
        /// Whether it went through.
        succeeded: bool,
    }

    /// A program to load.
    Program {
        /// Where.
        address: Key,
        /// The `.so`.
        bytes: Vec<u8>,
        /// Whether it will run often enough to be worth compiling.
        compile: bool,
    }

    /// Work for one VM, which is done in the order of these fields.
    Request {
        /// Which VM.
        vm: u8,
        /// Whether to make it anew.
        reset: bool,
        /// Programs to load.
        programs: Vec<Program>,
        /// Accounts to set.
        accounts: Vec<Account>,
        /// Who pays the fees.
        payer: Key,
        /// What to send, up to the first failure. No signature is verified.
        transactions: Vec<Transaction>,
    }

    /// What came of a `Request`.
    Response {
        /// The programs that the VM had already, byte for byte.
        present: Vec<Key>,
        /// How many transactions went through.
        succeeded: u64,
        /// The error of the next, in its `Debug` form, or nothing.
        error: String,
        /// The logs of the last that was sent.
        logs: String,
        /// The accounts of the request, at the end.
        accounts: Vec<Account>,
    }
}
