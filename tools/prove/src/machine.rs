//! Drives a test executable whose LiteSVM replays transactions.

use std::process::Command;

use anyhow::{Result, ensure};
use camino::Utf8Path;
use mutanchor_sandbox::process::Server;
use mutanchor_toolchain::protocol::TRACE;
use mutanchor_toolchain::wire::{
    self, Instruction, Key, Program, REPLAY_VARIABLE, Request, Response, Transaction,
};

use crate::attempt::Attempt;
use crate::keys::{COMPUTE_BUDGET, FEE_PAYER};
use crate::study::Study;

const SET_COMPUTE_UNIT_LIMIT: u8 = 2;
const MOST_COMPUTE: u32 = 1_400_000;

/// One of the server's VMs.
#[derive(Clone, Copy)]
enum Vm {
    Traced,
    Mutant,
    Fresh,
}

pub struct Machine<'a> {
    executable: &'a Utf8Path,
    study: &'a Study,
    server: Option<Server>,
    /// Each VM's setting of the switch, once it has the programs.
    settings: [Option<u32>; 3],
    /// The captured programs that every LiteSVM of this version has.
    pub built_in: Vec<Key>,
}

pub fn sets_compute_limit(instruction: &Instruction) -> bool {
    instruction.program == COMPUTE_BUDGET
        && instruction.data.first() == Some(&SET_COMPUTE_UNIT_LIMIT)
}

/// Switches and probes use compute, which is to decide nothing.
fn with_most_compute(step: &Transaction) -> Transaction {
    let mut step = step.clone();
    step.instructions.retain(|instruction| !sets_compute_limit(instruction));
    let data = [&[SET_COMPUTE_UNIT_LIMIT][..], &MOST_COMPUTE.to_le_bytes()].concat();
    step.instructions.push(Instruction { program: COMPUTE_BUDGET, accounts: Vec::new(), data });
    step
}

impl<'a> Machine<'a> {
    pub fn start(executable: &'a Utf8Path, study: &'a Study) -> Result<Self> {
        let mut machine =
            Self { executable, study, server: None, settings: [None; 3], built_in: Vec::new() };
        let loaded = machine.ask(Vm::Traced, TRACE, Request::default())?;
        ensure!(loaded.is_some(), "the tests' LiteSVM does not answer");
        machine.built_in = loaded.unwrap_or_default().present;
        Ok(machine)
    }

    /// On the original, with every site reporting. `None` if LiteSVM panics, as it may on an odd transaction.
    pub fn trace(&mut self, attempt: &Attempt) -> Result<Option<Response>> {
        self.ask(Vm::Traced, TRACE, self.request(attempt))
    }

    pub fn mutant(&mut self, attempt: &Attempt, slot: u32) -> Result<Option<Response>> {
        self.ask(Vm::Mutant, slot, self.request(attempt))
    }

    /// In a new VM, which nothing has run in.
    pub fn afresh(&mut self, attempt: &Attempt, setting: u32) -> Result<Option<Response>> {
        self.settings[Vm::Fresh as usize] = None;
        self.ask(Vm::Fresh, setting, self.request(attempt))
    }

    /// It sets every account that the transactions name, so that no earlier attempt shows. The fee payer is last.
    fn request(&self, attempt: &Attempt) -> Request {
        let addresses = attempt.addresses().chain([*FEE_PAYER]);
        Request {
            accounts: addresses
                .map(|address| attempt.account(address, self.study).into_owned())
                .collect(),
            payer: *FEE_PAYER,
            transactions: attempt.steps().map(with_most_compute).collect(),
            ..Request::default()
        }
    }

    fn ask(&mut self, vm: Vm, setting: u32, request: Request) -> Result<Option<Response>> {
        let server = match &mut self.server {
            Some(server) => server,
            none => {
                let mut command = Command::new(self.executable);
                // If it does not serve after all, it runs no test either.
                command
                    .arg("--list")
                    .env(REPLAY_VARIABLE, "1")
                    .current_dir(self.executable.with_file_name(""));
                none.insert(Server::start(&mut command)?)
            }
        };
        let last = self.settings[vm as usize].replace(setting);
        let programs = self.study.programs.iter().filter(|program| match last {
            None => !self.built_in.contains(&program.address),
            Some(last) => last != setting && program.has_switch(),
        });
        let programs = programs.map(|program| Program {
            address: program.address,
            bytes: program.bytes(setting),
            compile: matches!(vm, Vm::Traced),
        });
        let request = Request {
            vm: vm as u8,
            reset: last.is_none(),
            programs: programs.collect(),
            ..request
        };
        let response = wire::send(&request, &mut server.input)
            .ok()
            .and_then(|()| wire::receive(&mut server.output));
        if response.is_none() {
            (self.server, self.settings) = (None, [None; 3]);
        }
        Ok(response)
    }
}
