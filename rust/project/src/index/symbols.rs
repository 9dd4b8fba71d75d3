//! Finds the uses of a script's symbol, and tells those that are proved from those that are not.

use std::collections::{BTreeMap, BTreeSet};

use godot_mcp_protocol::{Code, Error, Result};

use super::search::{Search, agreed};
use super::{ClassId, FileId, Index, MemberId};
use crate::gdscript::MemberKind;
use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// The declaration highest in its lineage, which stands for every override too.
    Member(MemberId),
    /// A `class_name`.
    Class(FileId),
}

/// How sure it is that a name means the symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    Unrelated,
    /// It is spelt the same, and no more can be said.
    Mention,
    /// It names some member, of an object whose type is not known.
    Likely,
    Proved,
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub file: FileId,
    pub span: Span,
    pub kind: &'static str,
    pub proof: Proof,
}

impl Use {
    /// By file and position. Of those at one place, the first stays.
    pub fn in_order(mut uses: Vec<Self>) -> Vec<Self> {
        uses.sort_by_key(|found| (found.file, found.span));
        uses.dedup_by_key(|found| (found.file, found.span));
        uses
    }
}

impl Index {
    /// `name` may be dotted, as in `Inner.member` or `State.IDLE`.
    pub fn symbol(&self, script: FileId, name: &str) -> Result<Symbol> {
        if self.class_named(name) == Some(script) {
            return Ok(Symbol::Class(script));
        }
        let file = &self[script];
        let members = &self.script(script).members;
        let inside = |class: ClassId, name: &str| {
            if self.class_named(name) == Some(script) {
                return Some(class);
            }
            let id = self.lookup(class, name)?;
            match self.member(id).kind {
                MemberKind::Class(class) | MemberKind::Enum(class) => {
                    Some(ClassId { file: id.file, class })
                }
                _ => None,
            }
        };
        let mut names = name.split('.');
        let last = names.next_back().unwrap_or_default();
        let found =
            names.try_fold(script.into(), inside).and_then(|class| self.lookup(class, last));
        let only_one = || {
            let mut all = (0..members.len()).filter(|n| file.slice(members[*n].name) == name);
            all.next()
                .filter(|_| all.next().is_none())
                .map(|member| MemberId { file: script, member })
        };
        found.or_else(only_one).map(|id| Symbol::Member(self.first_declaration(id))).ok_or_else(|| {
            Error::new(Code::NotFound, format!("{} declares no one '{name:.80}'.", file.path))
                .suggest(name, members.iter().map(|member| file.slice(member.name)).filter(|n| *n != name))
                .or_hint("Name a function, variable, signal, constant or class, as Inner.name if nested.")
        })
    }

    /// Every symbol of that name in the project.
    pub fn symbols_named(&self, name: &str) -> Vec<Symbol> {
        let members = self.gather(|file| {
            let members =
                self[file].script.iter().flat_map(|script| script.members.iter().enumerate());
            let named = members.filter(move |(_, member)| self[file].slice(member.name) == name);
            let ids = named.map(move |(member, _)| MemberId { file, member });
            ids.filter(|id| self.first_declaration(*id) == *id).map(Symbol::Member)
        });
        self.class_named(name).map(Symbol::Class).into_iter().chain(members).collect()
    }

    /// The script that declares it, and its name there.
    pub fn declaration(&self, symbol: Symbol) -> (FileId, Span) {
        match symbol {
            Symbol::Member(id) => (id.file, self.member(id).name),
            Symbol::Class(file) => (file, self.script(file).classes[0].name.unwrap_or_default()),
        }
    }

    pub(super) fn first_declaration(&self, id: MemberId) -> MemberId {
        let name = self[id.file].slice(self.member(id).name);
        let all = self.lineage(self.class_of_member(id)).filter_map(|c| self.own_member(c, name));
        all.last().unwrap_or(id)
    }

    /// In the order of files and lines, its declarations included.
    pub fn uses(&self, symbol: Symbol) -> Vec<Use> {
        let (home, span) = self.declaration(symbol);
        let search = Search { index: self, symbol, name: self[home].slice(span) };
        let mut found = self.gather(|file| search.in_file(file));
        let scenes: BTreeSet<FileId> = match symbol {
            Symbol::Member(_) => self.placements(home).iter().map(|place| place.scene).collect(),
            Symbol::Class(_) => BTreeSet::new(),
        };
        found.extend(
            self.gather(|id| if scenes.contains(&id) { search.in_paths(id) } else { vec![] }),
        );
        // An animation that two scenes share may mean the symbol in only one.
        let mut merged: BTreeMap<_, Use> = BTreeMap::new();
        for next in found {
            let kept = merged.entry((next.file, next.span)).or_insert(next);
            kept.proof = agreed(kept.proof, next.proof);
        }
        merged.into_values().filter(|found| found.proof != Proof::Unrelated).collect()
    }
}
