//! Changes groups, signal connections, and references between nodes.

use std::collections::HashSet;

use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use godot_mcp_protocol::Result;

use super::anchor::Anchor;
use super::{Change, Edit};
use crate::editor::{Scene, scripts};
use crate::nodes;
use crate::signals::{Connection, bind};

struct Membership {
    node: Anchor,
    group: StringName,
    joins: bool,
}

impl Change for Membership {
    fn swap(&mut self) -> Result<()> {
        let mut node = self.node.node()?;
        if self.joins {
            node.add_to_group_ex(&self.group).persistent(true).done();
        } else {
            node.remove_from_group(&self.group);
        }
        self.joins = !self.joins;
        Ok(())
    }
}

struct Link {
    source: Anchor,
    signal: StringName,
    target: Anchor,
    method: StringName,
    bound: AnyArray,
    unbound: usize,
    flags: u64,
    connects: bool,
}

impl Change for Link {
    fn swap(&mut self) -> Result<()> {
        let mut source = self.source.node()?;
        let callable = bind(self.target.node()?.callable(&self.method), &self.bound, self.unbound);
        if self.connects {
            source.connect_flags(&self.signal, &callable, ConnectFlags::from_ord(self.flags));
        } else {
            source.disconnect(&self.signal, &callable);
        }
        self.connects = !self.connects;
        Ok(())
    }
}

impl Edit {
    pub fn set_group(
        &mut self,
        scene: &Scene,
        node: &Gd<Node>,
        group: &str,
        joins: bool,
    ) -> Result<()> {
        self.make_editable(scene, node)?;
        self.apply(
            Some(scene),
            Membership { node: Anchor::new(scene, node), group: group.into(), joins },
        )
    }

    pub fn connect(&mut self, scene: &Scene, connection: &Connection) -> Result<()> {
        for end in connection.source().iter().chain(&connection.target()) {
            self.make_editable(scene, end)?;
        }
        self.link(scene, connection, true)
    }

    pub fn disconnect(&mut self, scene: &Scene, connection: &Connection) -> Result<()> {
        self.link(scene, connection, false)
    }

    fn link(&mut self, scene: &Scene, connection: &Connection, connects: bool) -> Result<()> {
        let Some((source, target)) = connection.source().zip(connection.target()) else {
            return Ok(());
        };
        let (bound, unbound) = connection.bindings();
        let link = Link {
            source: Anchor::new(scene, &source),
            signal: connection.signal.name(),
            target: Anchor::new(scene, &target),
            method: connection.method().as_str().into(),
            bound,
            unbound,
            flags: connection.flags,
            connects,
        };
        self.apply(Some(scene), link)
    }

    /// Removes the connections and exported references that reach `doomed` from other nodes.
    pub(super) fn cut_links_to(&mut self, scene: &Scene, doomed: &[Gd<Node>]) -> Result<()> {
        let ids: HashSet<InstanceId> = doomed.iter().map(Gd::instance_id).collect();
        let is_inside = |node: &Gd<Node>| ids.contains(&node.instance_id());
        for connection in doomed.iter().flat_map(Connection::reaching) {
            let source =
                connection.source().filter(|source| scene.contains(source) && !is_inside(source));
            if let Some(source) = source.filter(|_| connection.is_saved()) {
                self.disconnect(scene, &connection)?;
                self.remark(
                    "disconnected",
                    format!("{}:{}", scene.path_of(&source), connection.signal.name()),
                );
            }
        }
        for node in nodes::subtree(&scene.root).into_iter().filter(|node| !is_inside(node)) {
            self.clear_exports(scene, &node, is_inside)?;
        }
        Ok(())
    }

    /// Takes the nodes that are `is_gone` out of what `holder` exports, and tells of it.
    pub fn clear_exports(
        &mut self,
        scene: &Scene,
        holder: &Gd<Node>,
        is_gone: impl Fn(&Gd<Node>) -> bool,
    ) -> Result<()> {
        let is_gone = |value: &Variant| value.try_to().is_ok_and(|node| is_gone(&node));
        for name in scripts::exports(holder) {
            if let Some(cleared) = without(&holder.get(&name), &is_gone) {
                self.assign(Some(scene), &holder.clone().upcast(), &name, &cleared)?;
                self.remark("cleared", format!("{}:{name}", scene.path_of(holder)));
            }
        }
        Ok(())
    }
}

/// A copy of `value` without what `is_gone`, or `None` if it holds no such thing.
fn without(value: &Variant, is_gone: &impl Fn(&Variant) -> bool) -> Option<Variant> {
    let gone: Vec<Variant> = match value.get_type() {
        VariantType::OBJECT => return is_gone(value).then(Variant::nil),
        VariantType::ARRAY => value.to::<AnyArray>().iter_shared().filter(is_gone).collect(),
        VariantType::DICTIONARY => {
            let entries = value.to::<AnyDictionary>();
            entries
                .iter_shared()
                .filter(|(key, value)| is_gone(key) || is_gone(value))
                .map(|(key, _)| key)
                .collect()
        }
        _ => return None,
    };
    let copy = (!gone.is_empty()).then(|| value.call("duplicate", &[]))?;
    gone.into_iter().for_each(|item| drop(copy.call("erase", &[item])));
    Some(copy)
}
