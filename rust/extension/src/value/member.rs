//! Reaches inside a Variant by a path of members, and leaves all else in it as it is.

use godot::prelude::*;
use godot_mcp_protocol::value::{Type, key_text};
use godot_mcp_protocol::{Code, Error, Result};

use super::Codec;
use crate::log;

impl Codec {
    /// What `name` stands for in an array or a dictionary.
    fn key_in(&self, container: &Variant, name: &str) -> Option<Variant> {
        if let Ok(array) = container.try_to::<AnyArray>() {
            let index = name.parse::<u32>().ok().filter(|index| (*index as usize) < array.len());
            return index.map(Variant::from);
        }
        let entries = container.try_to::<AnyDictionary>().ok()?;
        entries.keys_shared().find(|key| key_text(&self.read_shallow(key)) == name)
    }

    pub(super) fn member(&self, whole: &Variant, name: &str) -> Result<Variant> {
        if let Some(key) = self.key_in(whole, name) {
            return Ok(whole.call("get", &[key]));
        }
        let (member, _) = self.read_shallow(whole).member(name, &Type::Variant)?;
        self.make(member, &Type::Variant, &Variant::nil())
    }

    /// `whole` with `value` at `path`. A game's containers change in place, as others may share
    /// them. The editor's are copied, as its history holds the old ones.
    pub(super) fn with_member(
        &self,
        whole: Variant,
        path: &[String],
        value: &Variant,
    ) -> Result<Variant> {
        let Some((name, rest)) = path.split_first() else { return Ok(value.clone()) };
        let member = self.with_member(self.member(&whole, name)?, rest, value)?;
        if let Some(key) = self.key_in(&whole, name) {
            let is_kept =
                crate::engine::is_editor() || whole.call("is_read_only", &[]).booleanize();
            let changed = if is_kept { whole.call("duplicate", &[]) } else { whole };
            let (_, problems) = log::capture(|| changed.call("set", &[key, member]));
            return problems.is_empty().then_some(changed).ok_or_else(|| {
                Error::new(Code::InvalidValue, format!("{}.", log::reason(&problems)))
                    .hint("Send a value of the type that the container holds.")
            });
        }
        let mut plain = self.read_shallow(&whole);
        plain.set_member(name, self.read_shallow(&member));
        self.make(plain, &Type::Variant, &whole)
    }
}
