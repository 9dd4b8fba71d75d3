//! A caller's expression, evaluated on whichever scene is current.

use std::collections::BTreeSet;

use godot::classes::{self, Engine};
use godot::global::Error as Status;
use godot::prelude::*;
use godot_mcp_project::gdscript::clauses::clauses;
use godot_mcp_protocol::{Code, Error, Result};

use super::world;
use crate::{engine, log};

const LONGEST: usize = 2_000;

pub struct Expression {
    pub text: String,
    alternatives: Vec<Vec<Gd<classes::Expression>>>,
    /// The autoloads and engine singletons that it names.
    globals: VarArray,
}

impl Expression {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > LONGEST {
            let message = format!("An expression may have {LONGEST} bytes.");
            return Err(Error::new(Code::TooLarge, message).hint("Call a function of the game."));
        }
        let words: BTreeSet<&str> =
            text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let named = words.into_iter().filter_map(|word| Some((word, global(word)?)));
        let (names, globals): (Vec<&str>, Vec<Variant>) = named.unzip();
        let names: PackedStringArray = names.into_iter().map(GString::from).collect();
        let parse = |term: &String| {
            let mut expression = classes::Expression::new_gd();
            if expression.parse_ex(term).input_names(&names).done() == Status::OK {
                return Ok(expression);
            }
            let message = format!("'{text}' does not parse: {}.", expression.get_error_text());
            Err(Error::new(Code::CompileError, message)
                .hint("Write one expression, such as $Player.position.x > 300."))
        };
        let alternatives: Result<_> =
            clauses(text).iter().map(|terms| terms.iter().map(parse).collect()).collect();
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

    fn execute(&self, term: &Gd<classes::Expression>) -> Result<Variant> {
        let (mut term, scene) = (term.clone(), world::scene());
        let (value, problems) = log::capture(|| {
            term.execute_ex().inputs(&self.globals).base_instance(&scene).show_error(false).done()
        });
        let reason = match term.has_execute_failed() {
            _ if !problems.is_empty() => log::reason(&problems),
            true => term.get_error_text().to_string(),
            false => return Ok(value),
        };
        let message = format!("'{}' failed: {}.", self.text, reason.trim_end_matches('.'));
        Err(Error::new(Code::ScriptError, message).hint(
            "Paths start at the current scene. A node that is absent is null: guard it as in $Boss and $Boss.hp < 1.",
        ))
    }
}

fn global(name: &str) -> Option<Variant> {
    let engine = Engine::singleton();
    if engine.has_singleton(name) {
        return engine.get_singleton(name).map(|singleton| singleton.to_variant());
    }
    let is_autoload = !engine::setting_text(&format!("autoload/{name}")).is_empty();
    is_autoload.then(|| engine::root().get_node_or_null(name))?.map(|node| node.to_variant())
}
