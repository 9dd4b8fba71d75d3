//! A caller's expression, evaluated on whichever scene is current.

use std::collections::BTreeSet;

use godot::classes::{self, Engine, GDScript};
use godot::global::Error as Status;
use godot::prelude::*;
use godot_mcp_project::gdscript::clauses::{clauses, node_paths, with_owner};
use godot_mcp_project::gdscript::snippet::Snippet;
use godot_mcp_protocol::{Code, Error, Result};

use super::world;
use crate::{engine, log};

const LONGEST: usize = 2_000;
/// What the engine's `Expression` cannot read.
const GDSCRIPT_ONLY: [&str; 4] = ["func", "is", "as", "if"];

pub struct Expression {
    pub text: String,
    alternatives: Vec<Vec<Term>>,
    /// The autoloads and engine singletons that it names.
    globals: VarArray,
}

enum Term {
    Plain(Gd<classes::Expression>),
    /// An object of a script that [`compile`] wrote.
    Compiled(Gd<RefCounted>),
}

impl Expression {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > LONGEST {
            let message = format!("An expression may have {LONGEST} bytes.");
            return Err(Error::new(Code::TooLarge, message).hint("Call a function of the game."));
        }
        let named = words(text).into_iter().filter_map(|word| Some((word, global(word)?)));
        let (names, globals): (Vec<&str>, Vec<Variant>) = named.unzip();
        let names: PackedStringArray = names.into_iter().map(GString::from).collect();
        let parse = |term: &String| {
            let mut expression = classes::Expression::new_gd();
            // Without brackets the engine would skip whatever follows a whole expression.
            if expression.parse_ex(&format!("({term})")).input_names(&names).done() == Status::OK {
                return Ok(Term::Plain(expression));
            }
            let compiled = match GDSCRIPT_ONLY.iter().any(|word| words(term).contains(word)) {
                true => compile(term).map(Term::Compiled),
                false => Err(expression.get_error_text().to_string()),
            };
            compiled.map_err(|reason| {
                Error::new(Code::CompileError, format!("'{text}' does not parse: {reason}."))
                    .hint("Write one expression, such as $Player.position.x > 300.")
            })
        };
        // `if` binds less tightly than the `and` and `or` at which clauses part.
        let whole = if words(text).contains("if") { format!("({text})") } else { text.into() };
        let alternatives: Result<_> =
            clauses(&whole).iter().map(|terms| terms.iter().map(parse).collect()).collect();
        let globals = globals.into_iter().collect();
        Ok(Self { text: text.into(), alternatives: alternatives?, globals })
    }

    pub fn evaluate(&self) -> Result<Variant> {
        if let [terms] = &self.alternatives[..]
            && let [only] = &terms[..]
        {
            return self.execute(only);
        }
        'alternatives: for terms in &self.alternatives {
            for term in terms {
                if !self.execute(term)?.booleanize() {
                    continue 'alternatives;
                }
            }
            return Ok(true.to_variant());
        }
        Ok(false.to_variant())
    }

    fn execute(&self, term: &Term) -> Result<Variant> {
        let scene = world::scene();
        let (outcome, problems) = log::capture(|| match term {
            Term::Plain(term) => {
                let mut term = term.clone();
                let call = term.execute_ex().inputs(&self.globals).base_instance(&scene);
                let value = call.show_error(false).done();
                if term.has_execute_failed() { Err(term.get_error_text()) } else { Ok(value) }
            }
            Term::Compiled(object) => Ok(object.clone().call("_evaluate", &[scene.to_variant()])),
        });
        let reason = match outcome {
            _ if !problems.is_empty() => log::reason(&problems),
            Err(reason) => reason.to_string(),
            Ok(value) => return Ok(value),
        };
        let mut paths = node_paths(&self.text).into_iter();
        let reason = match paths.find(|path| !scene.has_node(path)) {
            Some(path) => format!("{}. The scene has no node {path}", reason.trim_end_matches('.')),
            None => reason,
        };
        let message = format!("'{}' failed: {}.", self.text, reason.trim_end_matches('.'));
        Err(Error::new(Code::ScriptError, message).hint(
            "Paths start at the current scene. A node that is absent is null: guard it as in $Boss and $Boss.hp < 1.",
        ))
    }
}

fn words(text: &str) -> BTreeSet<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
}

/// `term` in a script that passes each of the scene's members that it names on to the scene.
fn compile(term: &str) -> Result<Gd<RefCounted>, String> {
    let (scene, mut object) = (world::scene(), RefCounted::new_gd());
    let has = |owner: Variant, word: &str| {
        word.to_variant().evaluate(&owner, VariantOperator::IN).is_some_and(|has| has.booleanize())
    };
    // The script has an object's own methods, so it cannot pass those on.
    let term = &with_owner(term, "_scene", |name| object.has_method(name));
    let mut code = format!(
        "extends RefCounted\nvar _scene\nfunc _evaluate(_current):\n\t_scene = _current\n\treturn ({term})\n"
    );
    for word in words(term) {
        if has(object.to_variant(), word) || !has(scene.to_variant(), word) {
            continue;
        }
        code += &match scene.has_method(word) {
            true => format!("func {word}(..._all): return _scene.callv('{word}', _all)\n"),
            false => format!("var {word}:\n\tget: return _scene.{word}\n"),
        };
    }
    let mut script = GDScript::new_gd();
    script.set_source_code(&Snippet::new(&code, i64::MAX as u64).source);
    match log::capture(|| script.reload()) {
        (Status::OK, _) => object.set_script(&script),
        (_, problems) => return Err(log::reason(&problems)),
    }
    Ok(object)
}

fn global(name: &str) -> Option<Variant> {
    let engine = Engine::singleton();
    if engine.has_singleton(name) {
        return engine.get_singleton(name).map(|singleton| singleton.to_variant());
    }
    let is_autoload = !engine::setting_text(&format!("autoload/{name}")).is_empty();
    is_autoload.then(|| engine::root().get_node_or_null(name))?.map(|node| node.to_variant())
}
