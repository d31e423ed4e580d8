//! locate, mutate, score and render, on a large program and on one ten times as large.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};

use crate::support::{Project, as_judged};
use crate::timing::{at_most, time};

/// With `MODULE`, this makes over 50,000 lines and 20,000 mutants.
const INSTRUCTIONS: usize = 1_000;
const MODULE: &str = r#"use anchor_lang::prelude::*;
use anchor_spl::token::{self, Token, TokenAccount, Transfer};

use crate::*;

#[account]
pub struct Pool_N {
    pub owner: Pubkey,
    pub total: u64,
    pub limit: u64,
    pub bump: u8,
}

impl Pool_N {
    pub fn credit(&mut self, amount: u64) -> Result<()> {
        self.total = self.total.checked_add(amount).ok_or(Fault::Overflow)?;
        require!(self.total <= self.limit, Fault::Overflow);
        Ok(())
    }
}

#[derive(Accounts)]
pub struct Pay_N<'info> {
    pub owner: Signer<'info>,
    #[account(
        mut,
        has_one = owner,
        seeds = [b"pool_N", owner.key().as_ref()],
        bump = pool.bump,
    )]
    pub pool: Account<'info, Pool_N>,
    #[account(mut, token::authority = owner)]
    pub source: Account<'info, TokenAccount>,
    #[account(mut, constraint = sink.owner == pool.key())]
    pub sink: Account<'info, TokenAccount>,
    pub token_program: Program<'info, Token>,
}

pub fn handler(ctx: Context<Pay_N>, amount: u64) -> Result<()> {
    require!(amount > 0 && amount < MAX_AMOUNT, Fault::Overflow);
    require_keys_eq!(ctx.accounts.source.mint, ctx.accounts.sink.mint);
    ctx.accounts.pool.credit(amount / 3)?;
    let accounts = Transfer {
        from: ctx.accounts.source.to_account_info(),
        to: ctx.accounts.sink.to_account_info(),
        authority: ctx.accounts.owner.to_account_info(),
    };
    token::transfer(CpiContext::new(token::ID, accounts), amount)
}
"#;

fn generated(instructions: usize) -> Project {
    let project = Project::with_files(&[(
        "Cargo.toml",
        "[package]\nname = 'large'\nedition = '2021'\n[dependencies]\nanchor-lang = '1'",
    )]);
    let (mut modules, mut handlers) = (String::new(), String::new());
    for number in 0..instructions {
        project.write(&format!("src/pay_{number}.rs"), &MODULE.replace("_N", &number.to_string()));
        modules += &format!("mod pay_{number};\npub use pay_{number}::*;\n");
        handlers += &format!(
            "pub fn pay_{number}(ctx: Context<Pay{number}>, amount: u64) -> Result<()> {{\npay_{number}::handler(ctx, amount)\n}}\n"
        );
    }
    project.write("src/lib.rs", &format!("const MAX_AMOUNT: u64 = 9;\n{modules}#[program]\npub mod large {{\nuse super::*;\n{handlers}}}"));
    project
}

/// Every third mutant survives.
fn judge(mutants: File, verdicts: File) -> usize {
    let (mut verdicts, mut count) = (BufWriter::new(verdicts), 0);
    for line in BufReader::new(mutants).lines() {
        let outcome = if count % 3 == 0 { "survived" } else { "killed" };
        let record = as_judged(serde_json::from_str(&line.unwrap()).unwrap(), outcome);
        writeln!(verdicts, "{record}").unwrap();
        count += 1;
    }
    count
}

const STAGES: [(&str, &str, &str); 6] = [
    ("mutanchor-locate", "nothing", "sources"),
    ("mutanchor-mutate", "sources", "mutants"),
    ("mutanchor-score", "verdicts", "scored"),
    ("mutanchor-render", "scored", "report"),
    ("mutanchor-render --format html", "scored", "report"),
    ("mutanchor-render --format json", "scored", "report"),
];

fn seconds(instructions: usize) -> [f64; STAGES.len()] {
    let (project, files) = (generated(instructions), Project::with_files(&[("nothing", "")]));
    let (open, create) = (
        |name| File::open(files.root.join(name)).unwrap(),
        |name| File::create(files.root.join(name)).unwrap(),
    );
    STAGES.map(|(tool, input, output)| {
        if input == "verdicts" {
            let (mutants, lines) = (
                judge(open("mutants"), create("verdicts")),
                instructions * (MODULE.lines().count() + 5),
            );
            println!("       {lines} lines, {mutants} mutants");
        }
        time(
            project
                .command(tool)
                .env("MUTANCHOR_CACHE", files.root.join("store"))
                .stdin(open(input))
                .stdout(create(output)),
        )
        .seconds
    })
}

pub fn measure() {
    let [large, larger] = [INSTRUCTIONS, INSTRUCTIONS * 10].map(seconds);
    for (((tool, ..), large), larger) in STAGES.into_iter().zip(large).zip(larger) {
        at_most(&format!("seconds of {tool}"), large, 2.0);
        at_most(
            &format!("  at ten times the size ({larger:.1} s), over that"),
            larger / large,
            12.0,
        );
    }
}
