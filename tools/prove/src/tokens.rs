//! Token accounts and mints, and the real instructions by which a stranger makes look-alikes.

use mutanchor_toolchain::wire::{Account, Instruction, Key, Meta};

use crate::attempt::{Attempt, SOL};
use crate::keys::{self, ASSOCIATED_TOKEN, STRANGER, SYSTEM, TOKEN, TOKEN_2022};
use crate::layout::{Members, Number, Type};
use crate::study::Study;

const MINT_LENGTH: usize = 82;
const HOLDING_LENGTH: usize = 165;
const AUTHORITY_OFFSET: usize = 4;
const DECIMALS_OFFSET: usize = 44;
/// More than the rent of either.
const RENT: u64 = SOL / 100;
/// The Token program's error.
pub const INSUFFICIENT_FUNDS: &str = "Custom(1)";
// The tags of the Token program's instructions.
const MINT_TO: u8 = 7;
const TRANSFER_CHECKED: u8 = 12;
const INITIALIZE_ACCOUNT: u8 = 18;
const INITIALIZE_MINT: u8 = 20;

/// A token account.
#[derive(Clone, Copy, PartialEq)]
pub struct Holding {
    pub program: Key,
    pub mint: Key,
    pub owner: Key,
    pub amount: u64,
}

/// Token-2022 marks an account with extensions in the byte after a plain token account's.
fn is_a(account: &Account, length: usize, mark: u8) -> bool {
    [TOKEN, TOKEN_2022].contains(&account.owner)
        && (account.data.len() == length || account.data.get(HOLDING_LENGTH) == Some(&mark))
}

/// `None` unless it is a mint.
pub fn decimals(account: &Account) -> Option<u8> {
    is_a(account, MINT_LENGTH, 1).then(|| account.data[DECIMALS_OFFSET])
}

impl Holding {
    pub fn of(account: &Account) -> Option<Self> {
        let data = is_a(account, HOLDING_LENGTH, 2).then_some(&account.data)?;
        let (mint, owner) = (*data.first_chunk()?, *data[32..].first_chunk()?);
        Some(Self {
            program: account.owner,
            mint,
            owner,
            amount: u64::from_le_bytes(*data[64..].first_chunk()?),
        })
    }
}

/// The first fields of a token account or mint.
pub fn members(account: &Account) -> Members {
    let unsigned = |bytes| Type::Integer { bytes, signed: false };
    let members = if Holding::of(account).is_some() {
        vec![("mint", Type::Key), ("owner", Type::Key), ("amount", unsigned(8))]
    } else if decimals(account).is_some() {
        let tag = Type::Array(unsigned(1).into(), Number::Literal(4));
        vec![
            ("has_authority", tag),
            ("mint_authority", Type::Key),
            ("supply", unsigned(8)),
            ("decimals", unsigned(1)),
        ]
    } else {
        Vec::new()
    };
    members.into_iter().map(|(name, ty)| (name.into(), ty)).collect()
}

/// Each account has `s` if it signs and `w` if it is writable.
fn call(program: Key, accounts: &[(Key, &str)], data: &[&[u8]]) -> Instruction {
    let meta = |(address, flags): &(Key, &str)| Meta {
        address: *address,
        signs: flags.contains('s'),
        is_writable: flags.contains('w'),
    };
    Instruction { program, accounts: accounts.iter().map(meta).collect(), data: data.concat() }
}

fn create(address: Key, length: usize, owner: Key) -> Instruction {
    let data: [&[u8]; 4] = [&[0; 4], &RENT.to_le_bytes(), &(length as u64).to_le_bytes(), &owner];
    call(SYSTEM, &[(*STRANGER, "sw"), (address, "sw")], &data)
}

/// What one of these instructions does, in words.
pub fn describe(instruction: &Instruction) -> Option<&'static str> {
    Some(match (instruction.program, *instruction.data.first()?) {
        (SYSTEM, 0) => "creates an account",
        (ASSOCIATED_TOKEN, _) | (TOKEN | TOKEN_2022, INITIALIZE_ACCOUNT) => "opens a token account",
        (TOKEN | TOKEN_2022, INITIALIZE_MINT) => "opens a mint",
        (TOKEN | TOKEN_2022, MINT_TO) => "mints tokens",
        (TOKEN | TOKEN_2022, TRANSFER_CHECKED) => "transfers tokens",
        _ => return None,
    })
}

fn false_mint_address(real: &Key, decimals: u8) -> Key {
    keys::made_up(&[b"mint", real, &[decimals]])
}

/// The stranger makes a mint of their own.
pub fn with_false_mint(attempt: &Attempt, real: &Account, decimals: u8) -> (Attempt, Key) {
    let mint = false_mint_address(&real.address, decimals);
    let initialize =
        call(real.owner, &[(mint, "w")], &[&[INITIALIZE_MINT, decimals], &*STRANGER, &[0]]);
    (attempt.clone().after(vec![create(mint, MINT_LENGTH, real.owner), initialize]), mint)
}

/// The stranger opens a token account for anyone, at the associated address unless that is `unlike`.
pub fn with_holding(
    attempt: &Attempt,
    wanted: Holding,
    unlike: Key,
    study: &Study,
) -> Option<(Attempt, Key)> {
    let Holding { program, mint, owner, .. } = wanted;
    let mut address = associated(owner, program, mint)?;
    let opening = if address == unlike {
        address = keys::made_up(&[b"holding", &unlike]);
        let initialize =
            call(program, &[(address, "w"), (mint, "")], &[&[INITIALIZE_ACCOUNT], &owner]);
        vec![
            create(address, attempt.account(unlike, study).data.len().max(HOLDING_LENGTH), program),
            initialize,
        ]
    } else {
        let accounts = [
            (*STRANGER, "sw"),
            (address, "w"),
            (owner, ""),
            (mint, ""),
            (SYSTEM, ""),
            (program, ""),
        ];
        vec![call(ASSOCIATED_TOKEN, &accounts, &[&[1]])]
    };
    let opened = attempt.clone().after(opening);
    Some(match funding(attempt, wanted, address, unlike, study) {
        Some(funding) => (opened.after(vec![funding]), address),
        None => (opened, address),
    })
}

/// A stranger mints their own tokens, and has to be sent real ones by a holder or the authority.
fn funding(
    attempt: &Attempt,
    wanted: Holding,
    to: Key,
    replaced: Key,
    study: &Study,
) -> Option<Instruction> {
    let Holding { program, mint, amount, .. } = wanted;
    let minting = |authority: Key, amount: u64| {
        call(
            program,
            &[(mint, "w"), (to, "w"), (authority, "s")],
            &[&[MINT_TO], &amount.to_le_bytes()],
        )
    };
    let real = attempt.account(mint, study);
    let Some(decimals) = decimals(&real) else {
        return (amount > 0).then(|| minting(*STRANGER, amount));
    };
    let accounts = study.history.scenes[attempt.scene].accounts.iter();
    let holders =
        accounts.filter_map(|(address, known)| Some((*address, Holding::of(&known.account)?)));
    let holders = holders.filter(|(address, held)| {
        held.mint == mint && *address != to && keys::can_sign(&held.owner)
    });
    let spare = |(address, held): &(Key, Holding)| {
        if *address == replaced { held.amount } else { held.amount / 2 }
    };
    let richest = holders.max_by_key(spare);
    let authority = real.data[AUTHORITY_OFFSET..].first_chunk().copied().filter(keys::can_sign);
    let sent = richest.as_ref().map_or(0, spare).min(amount);
    if let Some(authority) = authority.filter(|_| sent < amount) {
        return Some(minting(authority, amount));
    }
    let (from, held) = richest.filter(|_| sent > 0)?;
    let accounts = [(from, "w"), (mint, ""), (to, "w"), (held.owner, "s")];
    Some(call(program, &accounts, &[&[TRANSFER_CHECKED], &sent.to_le_bytes(), &[decimals]]))
}

/// The token account that an attempt opens at this address.
pub fn opened(attempt: &Attempt, address: Key) -> Option<Holding> {
    attempt.before.iter().flat_map(|step| &step.instructions).find_map(
        |Instruction { program, accounts, data }| {
            let key = |place: usize| accounts.get(place).map(|meta| meta.address);
            let (program, mint, owner) = match (*program, data.split_first()?) {
                (ASSOCIATED_TOKEN, _) if key(1)? == address => (key(5)?, key(3)?, key(2)?),
                (TOKEN | TOKEN_2022, (&INITIALIZE_ACCOUNT, owner)) if key(0)? == address => {
                    (*program, key(1)?, owner.try_into().ok()?)
                }
                _ => return None,
            };
            Some(Holding { program, mint, owner, amount: 0 })
        },
    )
}

pub fn associated(owner: Key, program: Key, mint: Key) -> Option<Key> {
    keys::derive(&[&owner, &program, &mint], &ASSOCIATED_TOKEN)
}

/// Whose token account an address is, among a call's usual accounts, if it does not exist yet.
pub fn to_be_associated(attempt: &Attempt, address: Key, study: &Study) -> Option<Holding> {
    let usual = || attempt.usual.iter().map(|key| attempt.account(*key, study));
    let is_new =
        attempt.account(address, study).lamports == 0 && attempt.usual.contains(&ASSOCIATED_TOKEN);
    let mints = usual().filter(|mint| is_new && decimals(mint).is_some());
    let mut pairs = mints.flat_map(|mint| {
        let (program, mint) = (mint.owner, mint.address);
        attempt.usual.iter().map(move |owner| Holding { program, mint, owner: *owner, amount: 0 })
    });
    pairs.find(|held| associated(held.owner, held.program, held.mint) == Some(address))
}

/// Anyone may pay into the token accounts of a program.
pub fn topped_up(attempt: &Attempt, study: &Study) -> Vec<Attempt> {
    let scenes = &study.history.scenes;
    let top_up = |address: Key| {
        let held = Holding::of(&attempt.account(address, study))
            .filter(|held| !keys::can_sign(&held.owner))?;
        let states = scenes.iter().filter(|scene| scene.vm == scenes[attempt.scene].vm);
        let amounts =
            states.filter_map(|scene| Holding::of(&scene.accounts.get(&address)?.account));
        let amount = amounts.map(|held| held.amount).max()?;
        funding(attempt, Holding { amount, ..held }, address, address, study)
    };
    let transfers =
        Vec::from_iter(attempt.places().filter_map(|place| top_up(attempt.address(place))));
    let each = transfers.iter().map(|transfer| attempt.clone().after(vec![transfer.clone()]));
    each.chain((transfers.len() > 1).then(|| attempt.clone().after(transfers.clone()))).collect()
}
