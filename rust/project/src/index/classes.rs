//! The project's script classes: what each extends, and where a name is declared.

use godot_mcp_protocol::{Code, Error, Result};

use super::{FileId, Index, Place, engine};
use crate::document::unescape;
use crate::gdscript::outline::Outline;
use crate::gdscript::{ExprId, ExprKind, Member, MemberKind, Script};
use crate::text::TextFile;

/// Ends the search in classes that extend each other.
const GENERATIONS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId {
    pub file: FileId,
    /// 0 is the file's own class.
    pub class: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberId {
    pub file: FileId,
    pub member: usize,
}

impl From<FileId> for ClassId {
    fn from(file: FileId) -> Self {
        Self { file, class: 0 }
    }
}

impl Index {
    /// The script with this `class_name`.
    pub fn class_named(&self, name: &str) -> Option<FileId> {
        self.classes.get(name).copied()
    }

    pub fn class_names(&self) -> impl Iterator<Item = (&str, FileId)> {
        self.classes.iter().map(|(name, id)| (name.as_str(), *id))
    }

    pub fn outline(&self, script: FileId) -> Outline {
        Outline::of(&TextFile::new(&*self[script].text).text())
    }

    /// Its `class_name`, or else its path.
    pub fn script_name(&self, script: FileId) -> &str {
        self[script].class_name().unwrap_or(&self[script].path)
    }

    /// A script and those that it extends, up to any inner class.
    pub fn script_lineage(&self, script: FileId) -> impl Iterator<Item = FileId> {
        self.lineage(script.into()).take_while(|it| it.class == 0).map(|it| it.file)
    }

    /// What the script extends: a class, or the path of a script that has no name.
    pub fn base_name(&self, script: FileId, outline: &Outline) -> String {
        let base = self.script_lineage(script).nth(1).map(|base| self.script_name(base));
        base.or(outline.extends.as_deref()).unwrap_or("RefCounted").to_owned()
    }

    pub(super) fn script(&self, file: FileId) -> &Script {
        self[file].script.as_ref().expect("members and expressions lie in scripts")
    }

    pub fn member(&self, id: MemberId) -> &Member {
        &self.script(id.file).members[id.member]
    }

    pub fn class_of_member(&self, id: MemberId) -> ClassId {
        ClassId { file: id.file, class: self.member(id).class }
    }

    /// A member that `class` itself declares.
    pub fn own_member(&self, class: ClassId, name: &str) -> Option<MemberId> {
        let file = &self[class.file];
        let is_it =
            |member: &Member| member.class == class.class && file.slice(member.name) == name;
        let member = file.script.as_ref()?.members.iter().position(is_it)?;
        Some(MemberId { file: class.file, member })
    }

    /// The nearest declaration in `class` or a script that it extends.
    pub fn lookup(&self, class: ClassId, name: &str) -> Option<MemberId> {
        self.lineage(class).find_map(|class| self.own_member(class, name))
    }

    /// `class`, then each class that it lies inside.
    pub(super) fn enclosing(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |inner| {
            let outer = self.script(inner.file).classes[inner.class as usize].outer?;
            Some(ClassId { file: inner.file, class: outer })
        })
    }

    /// `class`, then each script class that it extends.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |class| self.base(*class)).take(GENERATIONS)
    }

    pub fn extends(&self, class: ClassId, base: ClassId) -> bool {
        self.lineage(class).any(|ancestor| ancestor == base)
    }

    pub(super) fn base(&self, class: ClassId) -> Option<ClassId> {
        let extends = self[class.file].script.as_ref()?.classes[class.class as usize].extends?;
        self.named_class(class, extends, 0)
    }

    /// The class that an `extends` names. Inherited names are left out, as they need the answer.
    fn named_class(&self, within: ClassId, id: ExprId, depth: usize) -> Option<ClassId> {
        let (file, script) = (within.file, self.script(within.file));
        let name = self[file].slice(script.expr(id).span);
        let next = |within, id| (depth < 8).then(|| self.named_class(within, id, depth + 1))?;
        let member = match script.expr(id).kind {
            ExprKind::Text => return self.follow(file, &unescape(name)).map(ClassId::from),
            ExprKind::Call { .. } => return next(within, *script.call(id)?.arguments.first()?),
            ExprKind::Member { of } => self.own_member(next(within, of)?, name)?,
            ExprKind::Name => match self.enclosing(within).find_map(|c| self.own_member(c, name)) {
                Some(member) => member,
                None => return self.class_named(name).map(ClassId::from),
            },
            _ => return None,
        };
        match self.member(member).kind {
            MemberKind::Class(class) => Some(ClassId { file: member.file, class }),
            _ => next(self.class_of_member(member), self.member(member).typing.value?),
        }
    }

    /// The engine class at the end of its lineage, if all of that is known.
    pub fn native_base(&self, class: ClassId) -> Option<&str> {
        let last = self.lineage(class).last()?;
        let script = self[last.file].script.as_ref()?;
        let Some(extends) = script.classes[last.class as usize].extends else {
            return Some("RefCounted");
        };
        Some(self[last.file].slice(script.expr(extends).span)).filter(|name| engine::is_class(name))
    }

    /// Tells the nodes of an engine class or a `class_name`.
    pub fn class_filter<'a>(
        &'a self,
        name: &'a str,
        with_subclasses: bool,
    ) -> Result<impl Fn(Place) -> bool + Sync + 'a> {
        let script = self.class_named(name);
        // An extension's classes are known only by the nodes that have them.
        let is_in_a_scene = || {
            let mut places = self.ids().flat_map(|scene| self.places(scene));
            places.any(|place| self.class_of(place).is_some_and(|class| class == name))
        };
        if script.is_none() && !engine::is_class(name) && !is_in_a_scene() {
            let names = engine::names()
                .map(|name| name as &str)
                .chain(self.classes.keys().map(String::as_str));
            return Err(Error::new(Code::NotFound, format!("There is no class '{name:.80}'."))
                .suggest(name, names)
                .or_hint("Give an engine class or a class_name."));
        }
        Ok(move |place| match script {
            Some(script) => self.script_of(place).is_some_and(|own| {
                own == script || (with_subclasses && self.extends(own.into(), script.into()))
            }),
            None => self.class_of(place).is_some_and(|class| {
                class == name || (with_subclasses && engine::is_a(&class, name))
            }),
        })
    }
}
