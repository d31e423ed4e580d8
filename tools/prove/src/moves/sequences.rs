//! Changes what has happened before a call.

use std::collections::HashMap;

use itertools::Itertools;
use mutanchor_toolchain::wire::{Clock, Key};

use super::Moves;
use crate::attempt::Attempt;
use crate::keys;

const MOST_STATES: usize = 80;
/// How far back a test's own calls are changed.
const MOST_REWRITTEN: usize = 5;

fn later<'a>(one: &'a Clock, other: &'a Clock) -> &'a Clock {
    if one.time as i64 >= other.time as i64 { one } else { other }
}

impl Moves<'_> {
    pub(super) fn repeated(&self, base: &Attempt) -> Vec<Attempt> {
        let again = Attempt {
            before: [&base.before[..], std::slice::from_ref(&base.last)].concat(),
            ..base.clone()
        };
        let varied = self.with_modest_arguments(&again).into_iter().take(4);
        [again.clone()].into_iter().chain(varied).collect()
    }

    /// The call in another scene, with the accounts that have the same roles there.
    fn moved(&self, call: &Attempt, scene: usize) -> Attempt {
        let history = &self.study.history;
        let clock = later(&call.last.clock, &history.scenes[scene].clock).clone();
        let mut moved = Attempt { scene, before: Vec::new(), ..call.clone() };
        moved.last.clock = clock;
        if history.scenes[scene].vm == history.scenes[call.scene].vm {
            return moved;
        }
        // A call may have its own name for an account, so its other names are tried too.
        let (there, here) =
            (Vec::from_iter(history.cast(scene)), Vec::from_iter(history.cast(call.scene)));
        let roles = self.study.interface.decode(call.call()).roles;
        let counterpart = |place: usize| {
            let usual = call.address(place);
            let others = here.iter().filter(|(_, key)| *key == usual).map(|(name, _)| *name);
            let mut names = [roles[place].as_str()].into_iter().chain(others);
            let found = names.find_map(|name| there.iter().find(|(role, _)| *role == name))?.1;
            (!call.account(usual, self.study).is_fixed).then_some((usual, found))
        };
        let counterparts: HashMap<Key, Key> = call.places().rev().filter_map(counterpart).collect();
        for meta in
            moved.last.instructions.iter_mut().flat_map(|instruction| &mut instruction.accounts)
        {
            if let Some(address) = counterparts.get(&meta.address) {
                (meta.address, meta.signs) = (*address, meta.signs && keys::can_sign(address));
            }
        }
        moved.usual = moved.places().map(|place| moved.address(place)).collect();
        Attempt { donor: Some(call.scene), ..moved }
    }

    /// First at each other point of its own test, then after each other series of instructions.
    pub(super) fn in_other_states(&self, base: &Attempt) -> Vec<Attempt> {
        let scenes = &self.study.history.scenes;
        let own = &scenes[base.scene];
        // The last scene of a stretch has the most accounts.
        let all = || (0..scenes.len()).rev().filter(|scene| scenes[*scene].path != 0);
        let near = all().filter(|scene| scenes[*scene].vm == own.vm);
        let varied = all().unique_by(|scene| scenes[*scene].path);
        let chosen = near.chain(varied).chain(all()).unique_by(|scene| scenes[*scene].exact_path);
        let chosen = chosen.filter(|scene| scenes[*scene].exact_path != own.exact_path);
        chosen.take(MOST_STATES).map(|scene| self.moved(base, scene)).collect()
    }

    /// After one more call that writes to an account of this one: each as a test made it, then with extreme arguments.
    pub(super) fn prepared(&self, base: &Attempt) -> Vec<Attempt> {
        let history = &self.study.history;
        let named =
            Vec::from_iter(self.named_places(base).into_iter().map(|place| base.address(place)));
        let working =
            history.examples.iter().filter(|example| history.scenes[example.scene].succeeds);
        let firsts = working.unique_by(|example| &example.decoded.name).map(|example| {
            let mut first = self.moved(&Attempt::of(example, self.study).apart(), base.scene);
            first.last.clock = base.last.clock.clone();
            first
        });
        let writes = |first: &Attempt| {
            let mut written =
                first.call().accounts.iter().filter(|meta| meta.is_writable && !meta.signs);
            written.any(|meta| named.contains(&meta.address))
        };
        let ranked = firsts.filter(writes).flat_map(|first| {
            let extremes = self.with_extreme_arguments(&first);
            [first].into_iter().chain(extremes).enumerate()
        });
        let ranked = ranked.sorted_by_key(|(rank, _)| *rank);
        ranked
            .map(|(_, first)| Attempt {
                donor: first.donor,
                ..base.clone().after(first.last.instructions)
            })
            .collect()
    }

    pub(super) fn rewritten(&self, base: &Attempt) -> Vec<Attempt> {
        let history = &self.study.history;
        let earlier = history.around(base.scene).take_while(|example| example.scene < base.scene);
        let earlier =
            earlier.filter(|example| history.scenes[example.scene].succeeds).take(MOST_REWRITTEN);
        let ranked = earlier.flat_map(|example| {
            let between =
                history.scenes[example.scene + 1..base.scene].iter().filter(|scene| scene.succeeds);
            let between = Vec::from_iter(between.filter_map(|scene| scene.next.clone()));
            let changed = self.with_extreme_arguments(&Attempt::of(example, self.study));
            let firsts =
                [None].into_iter().chain(changed.into_iter().map(|first| Some(first.last)));
            // The donor has what the test set up between its calls.
            let attempt = move |first: Option<_>| Attempt {
                scene: example.scene,
                donor: between.is_empty().then_some(base.scene),
                before: first
                    .into_iter()
                    .chain(between.clone())
                    .chain(base.before.clone())
                    .collect(),
                ..base.clone()
            };
            firsts.map(attempt).enumerate()
        });
        ranked.sorted_by_key(|(rank, _)| *rank).map(|(_, attempt)| attempt).collect()
    }
}
