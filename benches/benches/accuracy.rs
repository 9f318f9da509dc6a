//! Prints the tables of `docs/accuracy.md`, and each miss, false alarm and leak once.

use std::collections::BTreeSet;

use benches::{
    Deployment, Error, LeakFinder, Medium, Quality, Score, Story, model_quality, outputs,
};

const SEEDS: std::ops::Range<u64> = 100..106;
const KS: [usize; 3] = [1, 2, 3];

fn main() -> Result<(), Error> {
    let stories = Story::all();
    for medium in [Medium::Capture, Medium::Log] {
        let (mut score, mut events, mut secrets) = (Score::default(), 0, 0);
        let mut faults = BTreeSet::new();
        for seed in SEEDS {
            let rounds = 1 + seed as usize % 3;
            let deployment = Deployment::new(seed, stories.clone()).rounds(rounds);
            let system = cktail::learn(deployment.read(medium)?)?;
            let report = ltl::audit::audit(&system)?;
            score.add(&deployment.truth(medium), &report);
            events += report.events;

            let planted = deployment.secrets(medium);
            let finder = LeakFinder::new(&planted)?;
            for (name, content) in outputs(&system, &report)? {
                let leaks = finder.find(&content).into_iter();
                faults.extend(leaks.map(|leak| format!("leak in {name}: {}", leak.origin)));
            }
            secrets += planted.len();
        }
        println!(
            "## {medium:?}: {} stories, {events} events, {secrets} secrets\n\n{score}",
            stories.len()
        );
        faults.extend(score.mistakes().iter().map(ToString::to_string));
        faults.iter().for_each(|fault| println!("- {fault}"));
        println!();
    }

    println!("## Models\n");
    println!("| Rounds | k | States | Valid accepted | Novel accepted | Corrupted rejected |");
    println!("|---|---|---|---|---|---|");
    for rounds in [10, 100] {
        for (k, quality) in KS.iter().zip(model_quality(SEEDS.start, rounds, &KS)?) {
            let Quality { states, accepted, novel_accepted, rejected } = quality;
            println!("| {rounds} | {k} | {states} | {accepted} | {novel_accepted} | {rejected} |");
        }
    }
    Ok(())
}
