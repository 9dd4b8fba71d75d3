//! Renames a script's symbol, unless the compiler objects.

use std::collections::BTreeSet;

use godot::classes::ClassDb;
use godot::prelude::*;
use godot_mcp_project::ResPath;
use godot_mcp_project::index::{Index, Kind, Proof, Symbol};
use godot_mcp_project::refactor::{Outcome, symbol};

use godot_mcp_protocol::catalog::batch::RenameSymbol;
use godot_mcp_protocol::{Error, Json, Result, json};

use super::planned;
use crate::editor::Cx;
use crate::editor::scripts::{self, Diagnostic};
use crate::engine::names;
use crate::tools::EditorTool;

/// What the engine must be asked about a symbol's rename.
struct Doubts {
    old_name: String,
    /// The engine class under the symbol's own.
    base: Option<String>,
    /// Those that use it or may, and so may stop compiling.
    scripts: BTreeSet<ResPath>,
}

impl Doubts {
    fn of(index: &Index, symbol: Symbol) -> Self {
        let (home, span) = index.declaration(symbol);
        let name = index[home].slice(span);
        let base = match symbol {
            Symbol::Member(member) => index.native_base(index.class_of_member(member)),
            Symbol::Class(_) => None,
        };
        let users = index.uses(symbol).into_iter().map(|found| &index[found.file]);
        let scripts = users.filter(|file| file.kind == Kind::Script);
        let scripts = scripts.filter_map(|file| index.project().resolve(&file.path).ok());
        Self { old_name: name.into(), base: base.map(Into::into), scripts: scripts.collect() }
    }

    /// The engine calls `_ready` and the like by name, and says nothing if one comes or goes.
    fn check_engine_methods(&self, new_name: &str) -> Result<()> {
        let Some(base) = &self.base else { return Ok(()) };
        let methods = names(&ClassDb::singleton().class_get_method_list(base));
        match [&self.old_name, new_name]
            .into_iter()
            .find(|name| *name == "_static_init" || methods.iter().any(|m| m == name))
        {
            Some(name) => {
                Err(Error::argument(format!("'{name}' is a method of the engine's {base}."))
                    .hint("Only the project's own names can be renamed, and only to free ones."))
            }
            None => Ok(()),
        }
    }

    fn diagnostics(&self) -> Vec<Vec<Diagnostic>> {
        self.scripts.iter().map(scripts::diagnostics).collect()
    }
}

impl EditorTool for RenameSymbol {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        let Self { script_path, symbol, new_name, change_unproved, dry_run } = self;
        let least = if change_unproved { Proof::Likely } else { Proof::Proved };
        let name = new_name.clone();
        let (mut outcome, doubts, playtests) = planned(cx, move |project| {
            let find = |index: &Index| {
                index.symbol(index.find_parsed(&script_path, Kind::Script)?, symbol.trim())
            };
            let outcome =
                Outcome::of(project, |index| symbol::rename(index, find(index)?, &name, least))?;
            let index = project.index();
            let doubts = Doubts::of(&index, find(&index)?);
            let playtests = index.playtests_naming([&*doubts.old_name]);
            Ok((outcome, doubts, playtests))
        })
        .await?;
        doubts.check_engine_methods(&new_name)?;
        super::remark_playtests(cx, playtests);
        let reply = outcome.with_files(json!({"old_name": doubts.old_name, "new_name": new_name}));
        if dry_run {
            return Ok(outcome.report(reply, true));
        }

        doubts.scripts.iter().for_each(scripts::refresh_if_stale);
        let before = doubts.diagnostics();
        cx.edit.patch(&mut outcome, None)?;
        let patched = BTreeSet::from_iter(outcome.rewrites.iter().map(|rewrite| &*rewrite.path));
        let unpatched = doubts.scripts.iter().filter(|script| !patched.contains(script.as_str()));
        unpatched.for_each(scripts::refresh);
        let compared = doubts.scripts.iter().zip(before).zip(doubts.diagnostics());
        let worse = compared.filter(|((_, before), after)| after.len() > before.len());
        let new_errors: Vec<Diagnostic> = worse
            .flat_map(|((script, _), after)| {
                after.into_iter().map(|found| Diagnostic {
                    file: found.file.or_else(|| Some(script.to_string())),
                    ..found
                })
            })
            .take(20)
            .collect();
        if !new_errors.is_empty() {
            return Err(Diagnostic::error(&new_errors)
                .within("The rename was rolled back, as it would not compile")
                .hint(
                    "Choose another name, give those values a type, or pass change_unproved=true.",
                ));
        }
        Ok(outcome.report(reply, false))
    }
}
