//! The rules in the manual load and pass their examples.

#[test]
fn the_rules_in_the_manual_work() {
    let page = include_str!("../../docs/rules.md");
    let text = page.split("```rules").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let mut rules = ltl::audit::Rulebook::builtin();
    rules.load(text).unwrap();
    assert!(rules.properties().any(|property| property.name == "open-after-login"));
    assert_eq!(rules.failed_examples().unwrap(), []);
}
