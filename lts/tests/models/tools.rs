//! Real files, and what Graphviz and AALpy make of ours.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use lts::{Actions, Atom, Budget, Coverage, Equivalence, Lts};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::coverage::assert_covers;
use crate::formats::{GRAMMAR, awkward_model, listing};

fn corpus(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("CORPUS_DIR").expect("CORPUS_DIR is set"))
        .join("models")
        .join(name)
}

fn filter(program: &str, args: &[&str], input: &str) -> String {
    let mut command = Command::new(program);
    let mut child =
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{input}");
    String::from_utf8(output.stdout).unwrap()
}

fn shape(model: &Lts) -> (usize, usize, Vec<String>) {
    let mut lines = listing(model);
    lines.sort();
    (model.initial().index(), model.state_count(), lines)
}

#[test]
#[ignore = "needs Graphviz's dot"]
fn graphviz_rewrites_a_graph_to_the_same_model() {
    let mut runner = TestRunner::new(crate::config());
    for _ in 0..100 {
        let model = awkward_model().new_tree(&mut runner).unwrap().current();
        let rewritten = filter("dot", &["-Tdot"], &model.to_dot());
        assert_eq!(shape(&Lts::from_dot(&rewritten).unwrap()), shape(&model), "{rewritten}");
    }
}

#[test]
#[ignore = "needs Graphviz's dot"]
fn graphviz_draws_the_edges_that_we_read() {
    let drawn: serde_json::Value =
        serde_json::from_str(&filter("dot", &["-Tjson"], GRAMMAR)).unwrap();
    let state = |id: &serde_json::Value| {
        &drawn["objects"][id.as_u64().unwrap() as usize]["name"].as_str().unwrap()[1..]
    };
    let line = |edge: &serde_json::Value| {
        let texts =
            edge["_ldraw_"].as_array().into_iter().flatten().filter_map(|op| op["text"].as_str());
        format!("{} {} {}", state(&edge["tail"]), String::from_iter(texts), state(&edge["head"]))
    };
    let mut lines: Vec<String> = drawn["edges"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    let ours = shape(&Lts::from_dot(GRAMMAR).unwrap()).2;
    assert_eq!(lines, Vec::from_iter(ours.iter().map(|line| line.replace(';', ""))));
}

#[test]
#[ignore = "needs CORPUS_DIR and Python with AALpy"]
fn aalpy_reads_our_mealy_machines_and_we_read_its() {
    let script = "import aalpy, sys
machine = aalpy.load_automaton_from_file(sys.argv[1], 'mealy')
print(aalpy.save_automaton_to_file(machine, file_type='string'))";
    for (name, states, transitions) in [("mqtt-mosquitto.dot", 18, 162), ("tls-openssl.dot", 7, 49)]
    {
        let model = Lts::from_file(corpus(name)).unwrap();
        assert_eq!((model.state_count(), model.transition_count()), (states, transitions));
        let theirs = filter("python3", &["-c", script, "/dev/stdin"], &model.to_dot());
        assert_eq!(shape(&Lts::from_dot(&theirs).unwrap()), shape(&model));
        assert_eq!(Lts::from_aut(&model.to_aut()).unwrap(), model);
        assert_eq!(
            model.minimise(Equivalence::Strong, &Budget::new()).unwrap().state_count(),
            states
        );
        assert_covers(&model, Coverage::TransitionPairs);
    }
}

#[test]
#[ignore = "needs Python with AALpy"]
fn a_moore_machine_gives_the_outputs_that_aalpy_computes() {
    let script = "import aalpy, random
random.seed(1)
machine = aalpy.generate_random_deterministic_automata('moore', 8, 3, 4)
word = random.choices(machine.get_input_alphabet(), k=50)
print(*map('{}/{}'.format, word, machine.execute_sequence(machine.initial_state, word)))
print(aalpy.save_automaton_to_file(machine, file_type='string'))";
    let output = filter("python3", &["-c", script], "");
    let (word, dot) = output.split_once('\n').unwrap();
    let word: Vec<Atom> = word.split(' ').map(Atom::new).collect();
    assert_eq!((word.len(), Lts::from_dot(dot).unwrap().after(&word).len()), (50, 1));
}

#[test]
#[ignore = "needs CORPUS_DIR"]
fn the_alternating_bit_protocol_is_a_buffer() {
    let budget = Budget::new();
    let protocol = Lts::from_file(corpus("abp.aut")).unwrap();
    assert_eq!((protocol.state_count(), protocol.transition_count()), (74, 92));
    let lines = |text: &str| BTreeSet::from_iter(text.lines().map(|line| line.trim().to_owned()));
    assert_eq!(
        lines(&protocol.to_aut()),
        lines(&std::fs::read_to_string(corpus("abp.aut")).unwrap())
    );

    let outside = protocol.hide_except(["r1", "s4"]).unwrap().to_lts(&budget).unwrap();
    let buffer = "des (0,4,3)\n(0,r1(d1),1)\n(0,r1(d2),2)\n(1,s4(d1),0)\n(2,s4(d2),0)";
    let buffer = Lts::from_aut(buffer).unwrap();
    assert_eq!(outside.minimise(Equivalence::Branching, &budget).unwrap(), buffer);
    assert_eq!(outside.distinguishing_trace(&buffer, &budget), Ok(None));
    // Its channels can lose a message for ever.
    assert_eq!(outside.is_bisimilar(&buffer, Equivalence::DivergenceBranching, &budget), Ok(false));
}
