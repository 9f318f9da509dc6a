//! The built-in formulas against the corpus of passing and failing traces.

use ltl::audit::Rulebook;
use ltl::lts::Atom;
use serde_json::Value;

/// The cases have no arguments and fewer predicates, so this says what each of ours is there.
fn is_true(atom: &Atom, letter: &[&str]) -> bool {
    let has = |name: &str| letter.contains(&name);
    match atom.name.as_str() {
        "revealsAccount" => has("blackListedWord"),
        "serves" => has("to") && (has("request") || has("validResponse")) && !has("loginAttempt"),
        "loggedIn" => has("authenticated"),
        name => has(name),
    }
}

#[test]
#[ignore = "needs CORPUS_DIR"]
fn every_case_gets_its_verdict_from_the_built_in_formulas() {
    let path =
        std::path::Path::new(&std::env::var("CORPUS_DIR").unwrap()).join("measure-cases.json");
    let entries: Vec<Value> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let rules = Rulebook::builtin();
    let mut checked = 0;
    for entry in &entries {
        let id = entry["id"].as_str().unwrap();
        let properties: Vec<_> = (rules.properties())
            .filter(|property| match id {
                "GP-TM-52(1)" => property.name == "rejects-scripts",
                "GP-TM-52(2)" => property.name == "rejects-sql",
                _ => id.contains(property.measure.as_str()),
            })
            .collect();
        assert!(!properties.is_empty(), "{id}");
        let cases = entry["cases"].as_array().unwrap().iter().map(|case| (case, "ltlf"));
        let flaws = entry["original_flaws"].as_array().unwrap().iter().map(|case| (case, "should"));
        for (case, key) in cases.chain(flaws) {
            let trace: Vec<Vec<&str>> = (case["trace"].as_array().unwrap().iter())
                .map(|letter| letter.as_array().unwrap().iter().filter_map(Value::as_str).collect())
                .collect();
            let holds = properties.iter().all(|property| {
                let formula = property.formula.formula();
                let atoms = formula.atoms();
                let letters =
                    trace.iter().map(|l| atoms.iter().filter(move |atom| is_true(atom, l)));
                formula.evaluate(letters).unwrap()
            });
            assert_eq!(Some(holds), case[key].as_bool(), "{id}: {trace:?}");
            checked += 1;
        }
    }
    assert!(checked >= 4 * entries.len());
}
