//! With `--formulas IN [OUT]`, translates each line of `IN` once, prints the sizes and the time as
//! JSON, and writes the automata to `OUT`.

use std::error::Error;
use std::time::{Duration, Instant};

use ltl::{Automaton, Formula};

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args().skip_while(|argument| argument != "--formulas").skip(1);
    let Some(input) = paths.next() else { return Ok(()) };
    let (mut states, mut time, mut hoa) = (Vec::new(), Duration::ZERO, String::new());
    for line in std::fs::read_to_string(input)?.lines() {
        let formula: Formula = line.parse()?;
        let start = Instant::now();
        let automaton = Automaton::new(&formula)?;
        time += start.elapsed();
        states.push(automaton.state_count());
        hoa += &automaton.to_hoa();
    }
    if let Some(output) = paths.next() {
        std::fs::write(output, hoa)?;
    }
    println!("{}", serde_json::json!({ "states": states, "seconds": time.as_secs_f64() }));
    Ok(())
}
