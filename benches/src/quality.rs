//! How well learned models tell valid sessions from corrupted ones.

use std::collections::{HashMap, HashSet};

use cktail::{Abstraction, Learner};
use fastrand::Rng;
use lts::{Atom, System};

use crate::{Deployment, Error, Medium, Rate, Story};

/// The rounds of the recording that gives the valid sessions.
const HELD_OUT_ROUNDS: usize = 400;

/// What the models learned with one `k` make of another day's traffic.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quality {
    /// The states of all models.
    pub states: usize,
    /// The sessions of the other day that are accepted.
    pub accepted: Rate,
    /// The same, of those that equal no session learned from.
    pub novel_accepted: Rate,
    /// The corrupted sessions that are rejected.
    pub rejected: Rate,
}

/// Learns from `rounds` of the [routines](Story::routines) with each of `ks`, and tries each
/// component's model on its sessions of another day, whole and corrupted.
pub fn model_quality(seed: u64, rounds: usize, ks: &[usize]) -> Result<Vec<Quality>, Error> {
    let deployment = Deployment::new(seed, Story::routines());
    let log = deployment.clone().rounds(rounds).read(Medium::Capture)?;
    let unseen = cktail::learn(deployment.rounds(HELD_OUT_ROUNDS).day(1).read(Medium::Capture)?)?;
    let abstraction = Learner::new().abstraction(&log);
    let valid = sessions(&unseen, &abstraction);
    let quality = |&k: &usize| {
        let system = Learner::new().k(k).learn(log.clone())?;
        let learned = sessions(&system, &abstraction);
        let (mut quality, mut rng) = (Quality::default(), Rng::with_seed(seed));
        for component in system.components() {
            let (model, valid) = (component.model(), &valid[component.name()]);
            let learned: HashSet<_> = learned[component.name()].iter().collect();
            let known: HashSet<_> = valid.iter().chain(learned.iter().copied()).collect();
            let alphabet: Vec<_> = model.atoms().collect();
            quality.states += model.state_count();
            for session in valid {
                let accepted = model.accepts(session);
                quality.accepted.count(accepted);
                if !learned.contains(session) {
                    quality.novel_accepted.count(accepted);
                }
                let corrupted = corrupt(session, &alphabet, &mut rng);
                if !known.contains(&corrupted) {
                    quality.rejected.count(!model.accepts(&corrupted));
                }
            }
        }
        Ok(quality)
    };
    ks.iter().map(quality).collect()
}

/// Each component's sessions, but for those with the router, which are all alike and would
/// outnumber the rest.
fn sessions(system: &System, abstraction: &Abstraction) -> HashMap<String, Vec<Vec<Atom>>> {
    let (log, router) = (system.log(), crate::play::ROUTER.to_string());
    let sessions = system.components().iter().map(|component| {
        let traces = component.traces().iter();
        let traces = traces.filter(|trace| {
            let first = log.event(trace[0].event);
            [first.from, first.to].iter().all(|&end| log.component_name(end) != router)
        });
        let name = component.name();
        let words = traces.map(|trace| abstraction.atoms(log, name, trace.iter().map(|s| s.event)));
        (name.into(), words.collect())
    });
    sessions.collect()
}

/// Drops, inserts or replaces one event, or swaps two neighbours.
fn corrupt(session: &[Atom], alphabet: &[&Atom], rng: &mut Rng) -> Vec<Atom> {
    let mut word = session.to_vec();
    let (at, other) = (rng.usize(..word.len()), alphabet[rng.usize(..alphabet.len())].clone());
    match rng.u8(..if word.len() > 1 { 4 } else { 2 }) {
        0 => word.insert(at, other),
        1 => word[at] = other,
        2 => drop(word.remove(at)),
        _ => word.swap(at.max(1) - 1, at.max(1)),
    }
    word
}
