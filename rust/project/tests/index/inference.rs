//! Which uses of a name are proved. Each line says what it should come out as.

use godot_mcp_project::gdscript::Script;
use godot_mcp_project::index::Proof;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::Sample;

const TARGET: &str = "class_name Épée extends Node\nfunc hit() -> Épée: return self\n";

const USER: &str = r#"extends Node
const Blade = preload("target.gd")
class Sharp extends Blade:
	func hit(): # Proved
		return super.hit() # Proved
class Other:
	func hit(): pass
var typed: Épée
var made = Épée.new()
var changing = Épée.new()
var many: Array[Épée]
var named: Dictionary[String, Épée]
var remote := Other.new()
func maker() -> Épée: return null
func f(any, node: Node, timer: Timer, hit_points, fallback = Épée.new()):
	changing = any
	typed.hit() # Proved
	made.hit() # Proved
	changing.hit() # Likely
	fallback.hit() # Likely
	maker().hit() # Proved
	print(1 + typed.hit(), 2) # Proved
	(any as Épée).hit() # Proved
	many[0].hit() # Proved
	named["a"].hit() # Proved
	Sharp.new().hit() # Proved
	var bound = typed.hit.bind(1) # Proved
	for each in many: each.hit() # Proved
	for key in named: key.hit() # Likely
	any.hit() # Likely
	node.hit() # Likely
	$A/%B.hit() # Likely
	timer.hit()
	remote.hit()
	if any is Épée and any.hit(): # Proved
		any.hit() # Proved
	else:
		any.hit() # Likely
	if any is Épée or node: any.hit() # Likely
	if any is not Épée: any.hit() # Likely
	var lambda = func(typed): typed.hit() # Likely
	typed.call("hit") # Likely
	remote.call("hit")
	print("hit") # Mention
	print("a hit", {hit = 1}, get_node("hit"))
	var hit = 1
	print(hit)
"#;

#[test]
fn receivers_are_followed_through_their_types() {
    let sample = Sample::of(&[("target.gd", TARGET), ("user.gd", USER)]);
    let index = sample.project.index();
    let [target, user] = ["target.gd", "user.gd"].map(|path| index.find(path).unwrap());
    assert_eq!(index[user].script.as_ref().unwrap().unread, None);
    let uses = index.uses(index.symbol(target, "hit").unwrap());
    for (line, number) in USER.lines().zip(1..) {
        let found =
            uses.iter().find(|found| found.file == user && index[user].line(found.span) == number);
        let proof = found.map_or(Proof::Unrelated, |found| found.proof);
        assert_eq!(
            format!("{proof:?}"),
            line.split_once("# ").map_or("Unrelated", |(_, it)| it),
            "{line}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_span_of_a_damaged_script_is_text(at in 0..USER.len(), junk in "[a:=\"'$%.(\\[é\t\n\\\\ ]{0,5}", cut in 0..40_usize) {
        if let (Some(before), Some(after)) = (USER.get(..at), USER.get(at + cut..)) {
            let text = [before, &junk, after].concat();
            let script = Script::parse(&text);
            let members = script.members.iter().map(|member| member.span);
            for span in script.exprs.iter().map(|expr| expr.span).chain(members) {
                prop_assert!(text.get(span.start()..span.end()).is_some());
            }
        }
    }
}
