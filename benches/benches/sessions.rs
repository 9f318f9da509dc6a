//! Our side of the learning study: `sessions COUNT INPUTS FILE` writes the sessions to the file,
//! one to a line, and prints how long each learner takes on them.

use std::time::Instant;

use benches::Error;
use benches::models::Sessions;
use lts::Budget;

const REPEATS: usize = 5;

fn main() -> Result<(), Error> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [count, inputs, path] = &arguments[..] else { return Ok(()) };
    let (Ok(count), Ok(inputs)) = (count.parse(), inputs.parse()) else { return Ok(()) };
    let sessions = Sessions::new(1, count, inputs);
    let lines = sessions.words().map(|word| word.collect::<Vec<_>>().join(" ") + "\n");
    std::fs::write(path, lines.collect::<String>())?;

    let (mut learn, mut ktail) = (f64::MAX, f64::MAX);
    for repeat in 0..REPEATS {
        let log = sessions.log()?;
        let start = Instant::now();
        let system = cktail::learn(log)?;
        learn = learn.min(start.elapsed().as_secs_f64());

        let start = Instant::now();
        let model = cktail::ktail(sessions.words(), 2, &Budget::new())?;
        ktail = ktail.min(start.elapsed().as_secs_f64());

        // A `System` cannot be made unless each model follows each of its traces.
        let is_whole = |component: &lts::Component| component.traces().len() == count;
        if repeat == 0
            && !(system.components().iter().all(is_whole) && sessions.are_accepted_by(&model))
        {
            return Err("a model lacks a session".into());
        }
    }
    println!("{}", serde_json::json!({ "learn": learn, "ktail": ktail }));
    Ok(())
}
