//! Works out what an expression holds, from declared types and from the scenes that use a script.

use std::cell::Cell;

use super::{ClassId, FileId, Index, Kind, MemberId, Place, engine};
use crate::document::unescape;
use crate::gdscript::{Call, ExprId, ExprKind, MemberKind, Typing, shorthand_path};

/// Ends the search among variables that are defined by each other.
const STEPS: u32 = 200;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Type<'a> {
    Unknown,
    /// An object of a script class, or of one that extends it.
    Instance(ClassId),
    /// The class itself.
    Class(ClassId),
    /// An engine class, or a built-in type such as `Vector2`.
    Native(&'a str),
    /// One of these nodes, depending on the scene that the script runs in.
    Nodes(Vec<Place>),
    PackedScene(FileId),
    /// An array or dictionary, with what indexing it gives, and whether a loop gives the same.
    Container(Box<Type<'a>>, bool),
}

pub(super) struct Inference<'a> {
    index: &'a Index,
    steps: Cell<u32>,
}

impl Index {
    pub(super) fn type_of(&self, file: FileId, id: ExprId) -> Type<'_> {
        Inference { index: self, steps: Cell::new(0) }.value(file, id)
    }

    /// The member that a bare name means: the class's, or that of a class around it.
    pub(super) fn in_scope(&self, file: FileId, id: ExprId) -> Option<MemberId> {
        let expr = self.script(file).expr(id);
        let mut classes = self.enclosing(ClassId { file, class: expr.class });
        classes.find_map(|class| self.lookup(class, self[file].slice(expr.span)))
    }

    /// The nodes that a value of this type may be.
    pub(super) fn nodes_of<'a>(&'a self, held: &'a Type) -> &'a [Place] {
        match held {
            Type::Nodes(places) => places,
            Type::Instance(ClassId { file, class: 0 }) => self.placements(*file),
            _ => &[],
        }
    }

    /// What a method is called on.
    pub(super) fn receiver(&self, file: FileId, call: &Call, class: u32) -> Type<'_> {
        call.receiver.map_or(Type::Instance(ClassId { file, class }), |id| self.type_of(file, id))
    }
}

impl<'a> Inference<'a> {
    fn value(&self, file: FileId, id: ExprId) -> Type<'a> {
        self.steps.set(self.steps.get() + 1);
        let known = (self.steps.get() < STEPS).then(|| self.known(file, id));
        known.flatten().unwrap_or(Type::Unknown)
    }

    fn known(&self, file: FileId, id: ExprId) -> Option<Type<'a>> {
        let (index, script) = (self.index, self.index.script(file));
        let expr = script.expr(id);
        let (name, class) = (index[file].slice(expr.span), ClassId { file, class: expr.class });
        match expr.kind {
            ExprKind::This => Some(Type::Instance(class)),
            ExprKind::Super => index.base(class).map(Type::Instance).or(Some(Type::Native(""))),
            ExprKind::Text => Some(Type::Native("String")),
            ExprKind::Name => match index.in_scope(file, id) {
                Some(member) => self.member(member, &Type::Instance(class)),
                None if name == "owner" => self.property(&Type::Instance(class), name),
                None => self.global(name),
            },
            ExprKind::Local(local) => {
                let local = &script.locals[local as usize];
                Some(self.variable(file, local.typing, local.is_reassigned))
            }
            ExprKind::Member { of } => self.property(&self.value(file, of), name),
            ExprKind::Call { .. } => self.call(class, &script.call(id)?),
            ExprKind::Item { of, index: key } => match self.value(file, of) {
                Type::Container(item, loops_alike) if loops_alike || key.is_some() => Some(*item),
                _ => None,
            },
            ExprKind::Cast { value, to } => {
                Some(narrowest(self.declared(file, to), self.value(file, value)))
            }
            ExprKind::NodeShorthand => self.node(&Type::Instance(class), &shorthand_path(name)),
            ExprKind::Other => None,
        }
    }

    fn global(&self, name: &'a str) -> Option<Type<'a>> {
        let index = self.index;
        let autoload = || {
            let file = index.autoload(name)?;
            Some(match index[file].kind {
                Kind::Script => Type::Instance(file.into()),
                _ => Type::Nodes(vec![Place { scene: file, node: 0 }]),
            })
        };
        let native = || engine::is_class(name).then_some(Type::Native(name));
        index
            .class_named(name)
            .map(|file| Type::Class(file.into()))
            .or_else(autoload)
            .or_else(native)
    }

    /// What a variable of the type written at `id` holds.
    fn declared(&self, file: FileId, id: ExprId) -> Type<'a> {
        let expr = self.index.script(file).expr(id);
        let name = self.index[file].slice(expr.span);
        if let ExprKind::Item { index: Some(item), .. } = expr.kind {
            return Type::Container(Box::new(self.declared(file, item)), name.starts_with("Array"));
        }
        match self.value(file, id) {
            Type::Class(class) | Type::Instance(class) => Type::Instance(class),
            _ if name == "Variant" => Type::Unknown,
            _ => Type::Native(name),
        }
    }

    fn variable(&self, file: FileId, typing: Typing, may_change: bool) -> Type<'a> {
        let declared = typing.declared.map_or(Type::Unknown, |id| self.declared(file, id));
        match typing.value.map(|id| self.value(file, id)) {
            Some(value) if !may_change => narrowest(declared, value),
            Some(value @ (Type::Instance(_) | Type::Native(_))) if typing.is_inferred => value,
            _ => declared,
        }
    }

    fn member(&self, id: MemberId, holder: &Type) -> Option<Type<'a>> {
        let (index, member) = (self.index, self.index.member(id));
        let (file, name) = (&index[id.file], index[id.file].slice(member.name));
        Some(match member.kind {
            MemberKind::Class(class) | MemberKind::Enum(class) => {
                Type::Class(ClassId { file: id.file, class })
            }
            MemberKind::Function => Type::Native("Callable"),
            MemberKind::Signal => Type::Native("Signal"),
            MemberKind::Constant | MemberKind::Variable => {
                let is_assigned =
                    index.script(id.file).assigned.iter().any(|a| file.slice(*a) == name);
                let held = self.variable(id.file, member.typing, is_assigned || member.is_exported);
                let stored = || self.stored(holder, name);
                match (member.is_exported && !is_assigned).then(stored).flatten() {
                    Some(stored) => narrowest(held, stored),
                    None => held,
                }
            }
        })
    }

    /// The nodes that scenes have put in an exported variable.
    fn stored(&self, holder: &Type, name: &str) -> Option<Type<'a>> {
        let index = self.index;
        self.each_node(holder, |place| {
            let (_, field) = index.property(place, name)?;
            let is_node = field.value().starts_with("NodePath(");
            index.route(place, &field.string().filter(|_| is_node)?).end()
        })
    }

    fn each_node(&self, of: &Type, to: impl Fn(Place) -> Option<Place>) -> Option<Type<'a>> {
        let mut places: Vec<Place> =
            self.index.nodes_of(of).iter().copied().filter_map(to).collect();
        places.sort_unstable();
        places.dedup();
        (!places.is_empty()).then_some(Type::Nodes(places))
    }

    fn node(&self, from: &Type, path: &str) -> Option<Type<'a>> {
        let autoload = path.strip_prefix("/root/").and_then(|name| self.index.autoload(name));
        match autoload.filter(|file| self.index[*file].kind == Kind::Script) {
            Some(script) => Some(Type::Instance(script.into())),
            None => self.each_node(from, |place| self.index.route(place, path).end()),
        }
    }

    /// The one member that `name` is on every value of the type.
    fn member_of(&self, holder: &Type, name: &str) -> Option<MemberId> {
        match holder {
            Type::Instance(class) | Type::Class(class) => self.index.lookup(*class, name),
            Type::Nodes(places) => {
                let on =
                    |place: &Place| self.index.lookup(self.index.script_of(*place)?.into(), name);
                let first = on(places.first()?)?;
                places.iter().all(|place| on(place) == Some(first)).then_some(first)
            }
            _ => None,
        }
    }

    fn property(&self, holder: &Type, name: &str) -> Option<Type<'a>> {
        match self.member_of(holder, name) {
            Some(member) => self.member(member, holder),
            None if name == "owner" => self.each_node(holder, |place| {
                (place.node > 0).then(|| Place { node: self.index.node(place).owner, ..place })
            }),
            None => None,
        }
    }

    fn call(&self, class: ClassId, call: &Call) -> Option<Type<'a>> {
        let (index, file) = (self.index, class.file);
        let name = index[file].slice(call.name);
        let receiver = call.receiver.map_or(Type::Instance(class), |id| self.value(file, id));
        if let Some(member) = self.member_of(&receiver, name) {
            return Some(self.declared(member.file, index.member(member).typing.declared?));
        }
        let text = || {
            let span = index.script(file).text(*call.arguments.first()?)?;
            Some(unescape(index[file].slice(span)))
        };
        match (name, receiver) {
            ("new", Type::Class(class)) => Some(Type::Instance(class)),
            ("new", native @ Type::Native(_)) => Some(native),
            ("instantiate", Type::PackedScene(scene)) => {
                Some(Type::Nodes(vec![Place { scene, node: 0 }]))
            }
            ("duplicate", same) => Some(same),
            ("get_node" | "get_node_or_null", from) => self.node(&from, &text()?),
            ("get_parent", from) => self.node(&from, ".."),
            ("preload" | "load", _) => self.loaded(index.follow(file, &text()?)?),
            _ => None,
        }
    }

    fn loaded(&self, file: FileId) -> Option<Type<'a>> {
        match self.index[file].kind {
            Kind::Script => Some(Type::Class(file.into())),
            Kind::Scene => Some(Type::PackedScene(file)),
            _ => {
                let resource = self.index[file].document.as_ref()?.tagged("resource").next()?;
                let script = self.index.external(file, resource.property("script")?.quoted()?)?;
                Some(Type::Instance(script.into()))
            }
        }
    }
}

/// Whichever says more of a value that is known to be both.
fn narrowest<'a>(declared: Type<'a>, value: Type<'a>) -> Type<'a> {
    match (declared, value) {
        (declared, Type::Unknown) => declared,
        (Type::Unknown, value) => value,
        (declared, Type::Native(_)) => declared,
        (declared @ (Type::Instance(_) | Type::Container(..)), _) => declared,
        (_, value) => value,
    }
}
