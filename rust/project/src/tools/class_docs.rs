//! Looks up and searches the engine's classes and the project's.

use godot_mcp_protocol::catalog::insight::GetClassDocs;
use godot_mcp_protocol::reply::{Reply, size};
use godot_mcp_protocol::{Code, Error, Json, Result, godot3, json, limits};
use rayon::prelude::*;

use super::ProjectTool;
use crate::Project;
use crate::gdscript::outline::Item;
use crate::godot::reference::{Class, GLOBALS, Member, Reference, markdown};
use crate::index::{FileId, Index};
use crate::search::words::{Query, Words};

const FOUND: usize = 15;

fn script_class(index: &Index, script: FileId) -> Class {
    let outline = index.outline(script);
    let member = |item: &Item| Member {
        group: match &*item.keyword {
            "func" => "methods",
            "var" => "properties",
            "signal" => "signals",
            "const" => "constants",
            "enum" => "enums",
            _ => "classes",
        }
        .to_owned(),
        name: item.name.clone(),
        signature: item.head.replacen(&format!("{} ", item.keyword), "", 1),
        description: item.doc.clone(),
    };
    Class {
        name: index.script_name(script).to_owned(),
        base: Some(index.base_name(script, &outline)),
        members: outline.items.iter().filter(|it| !it.name.contains('.')).map(member).collect(),
        description: outline.doc,
    }
}

struct Docs<'a> {
    project: &'a Project,
    reference: &'a Reference,
    /// What the caller should know about the Godot 3 names that it used.
    remarks: Vec<String>,
}

impl Docs<'_> {
    /// The class that `name` means, then each that it extends.
    fn lineage(&mut self, name: &str) -> Result<Vec<Class>> {
        let reference = self.reference;
        // No script can take an engine class's name, so the project's files need no look.
        if reference.class(name).is_some() {
            return Ok(reference.lineage(name).cloned().collect());
        }
        let index = &*self.project.on_disk();
        let autoload = || index.root_script(index.autoload(name)?);
        let by_path = name.ends_with(".gd").then(|| index.find(name)).transpose()?;
        let script = by_path.or(index.class_named(name)).or_else(autoload);
        if let Some(script) = script.filter(|script| index[*script].script.is_some()) {
            let scripts = index.script_lineage(script).map(|it| script_class(index, it));
            let native = index.native_base(script.into()).unwrap_or_default();
            return Ok(scripts.chain(reference.lineage(native).cloned()).collect());
        }
        let names = || reference.classes.iter().map(|class| &*class.name);
        let renamed = || {
            let new =
                godot3::new_names(name).into_iter().find(|new| reference.class(new).is_some())?;
            self.remarks.push(godot3::renamed_to(name, new));
            Some(new)
        };
        let found = names().find(|it| it.eq_ignore_ascii_case(name)).or_else(renamed);
        found.map(|found| reference.lineage(found).cloned().collect()).ok_or_else(|| {
            Error::new(Code::NotFound, format!("There is no class '{name:.80}'."))
                .suggest(name, names().chain(index.class_names().map(|(name, _)| name)))
                .or_hint("Pass query to search.")
        })
    }

    fn member(&mut self, classes: &[Class], name: &str) -> Result<Json> {
        let name = name.trim_end_matches("()");
        let all =
            || classes.iter().flat_map(|class| class.members.iter().map(move |it| (class, it)));
        let has = |name: &&str| all().any(|(_, member)| member.name == *name);
        let new = godot3::new_names(name).into_iter().find(has).filter(|_| !has(&name));
        self.remarks.extend(new.map(|new| godot3::renamed_to(name, new)));
        let found = all().filter(|(_, member)| member.name == new.unwrap_or(name));
        let found = found.take(FOUND).map(|(class, member)| {
            let kind = match &*member.group {
                "properties" => "property",
                "classes" => "class",
                "accessors" => "method",
                "values" => "constant",
                plural => plural.trim_end_matches('s'),
            };
            json!({"class": class.name, "kind": kind, "signature": member.signature})
                .with("description", markdown(&member.description))
        });
        let found: Vec<Json> = found.collect();
        if found.is_empty() {
            let message = format!("{} has no member '{name:.80}'.", classes[0].name);
            let error = Error::new(Code::NotFound, message);
            return Err(match godot3::rewritten(name) {
                Some(cure) => error.hint(cure),
                None => error
                    .suggest(name, all().map(|(_, member)| &member.name))
                    .or_hint("Pass query to search."),
            });
        }
        Ok(json!({"members": found}))
    }

    fn search(&mut self, classes: &[&Class], question: &str) -> Result<Json> {
        let (asked, mut question) = (question, question.to_owned());
        // Old members such as `update` are also plain words, so they count only on their own.
        let is_name =
            |word: &&str| *word == asked || word.contains(|c: char| c == '_' || c.is_uppercase());
        for word in asked.split([' ', '.', '(']).filter(is_name).take(FOUND) {
            self.remarks.extend(godot3::rewritten(word));
            if let Some(new) = godot3::new_names(word).first() {
                self.remarks.push(godot3::renamed_to(word, new));
                question = question.replace(word, new);
            }
        }
        let query = Query::new(&question)?;
        let entries = classes.iter().flat_map(|class| {
            let members = class.members.iter().filter(|member| member.group != "accessors");
            std::iter::once(None).chain(members.map(Some)).map(move |member| (*class, member))
        });
        let entries: Vec<(&Class, Option<&Member>)> = entries.collect();
        let summary = |(class, member): (&Class, Option<&Member>)| {
            let description = member.map_or(&class.description, |member| &member.description);
            description.lines().next().unwrap_or_default().to_owned()
        };
        let name = |(class, member): (&Class, Option<&Member>)| {
            member.map_or(&class.name, |member| &member.name).clone()
        };
        let words = entries.par_iter().map(|entry| {
            query.words_in(&[(&name(*entry), 3.0), (&entry.0.name, 1.0), (&summary(*entry), 1.0)])
        });
        let scores = query.scores(&words.collect::<Vec<Words>>().iter().collect::<Vec<_>>());
        let exact = |entry| if name(entry).eq_ignore_ascii_case(&question) { 2.0 } else { 1.0 };
        let scored = entries.iter().zip(scores).filter(|(_, score)| *score > 0.0);
        let mut scored: Vec<_> =
            scored.map(|(entry, score)| (*entry, score * exact(*entry))).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        let rows = scored.into_iter().take(FOUND).map(|(entry, _)| {
            json!({"class": entry.0.name})
                .with("member", entry.1.map(|member| format!("{:.200}", member.signature)))
                .with("summary", format!("{:.200}", markdown(&summary(entry))))
        });
        let rows = Vec::from_iter(rows);
        let note =
            rows.is_empty().then_some("Nothing has those words. Try others, or no class_name.");
        Ok(json!({"results": rows}).with("note", note))
    }
}

/// The class's own members: by signature if that fits, else by name, else as many as do.
fn page(classes: &[Class]) -> Json {
    let class = &classes[0];
    let head = json!({"class": class.name})
        .with("inherits", classes[1..].iter().map(|it| &*it.name).collect::<Json>())
        .with("description", format!("{:.6000}", markdown(&class.description)));
    let listed = |show: fn(&Member) -> &String| {
        let (mut page, mut is_whole) = (head.clone(), true);
        let mut used = size(&page);
        for member in class
            .members
            .iter()
            .filter(|it| !matches!(&*it.group, "accessors" | "values" | "settings"))
        {
            let text = json!(format!("{:.600}", show(member)));
            used += size(&text) + 1;
            is_whole &= used < limits::DEFAULT_REPLY_BYTES;
            match &mut page[&member.group] {
                _ if !is_whole => break,
                Json::Array(list) => list.push(text),
                absent => *absent = json!([text]),
            }
        }
        (page, is_whole)
    };
    match listed(|member| &member.signature) {
        (page, true) => page,
        _ => listed(|member| &member.name)
            .0
            .with("note", "Shortened. Pass member or query for more."),
    }
}

impl ProjectTool for GetClassDocs {
    fn run(self, project: &Project) -> Result<Json> {
        let reference = Reference::of(project)?;
        let mut docs = Docs { project, reference: &reference, remarks: Vec::new() };
        let [mut class, mut member, query] = [&self.class_name, &self.member, &self.query]
            .map(|text| text.as_deref().map(str::trim).filter(|text| !text.is_empty()));
        let dotted = class.filter(|name| member.is_none() && !name.ends_with(".gd"));
        if let Some((owner, name)) = dotted.and_then(|name| name.rsplit_once('.')) {
            (class, member) = (Some(owner), Some(name));
        }
        let is_global = |name: &&str| reference.may_have(GLOBALS, name);
        let is_no_class =
            |name: &mut &str| is_global(&&**name) || godot3::rewritten(name).is_some();
        let member = member.or_else(|| class.take_if(is_no_class));
        let class = class.or(member.filter(is_global).map(|_| GLOBALS));
        let classes = class.map(|name| docs.lineage(name)).transpose()?;
        let reply = match (classes, member, query) {
            (Some(classes), Some(member), _) => docs.member(&classes, member)?,
            (Some(classes), _, Some(query)) => docs.search(&Vec::from_iter(&classes), query)?,
            (Some(classes), ..) => page(&classes),
            (None, _, Some(query)) | (None, Some(query), _) => {
                let index = project.on_disk();
                let own =
                    index.gather(|id| index[id].class_name().map(|_| script_class(&index, id)));
                docs.search(&Vec::from_iter(own.iter().chain(&reference.classes)), query)?
            }
            (None, None, None) => {
                return Err(Error::argument("There is nothing to look up.")
                    .hint("Pass class_name, member or query."));
            }
        };
        Ok(reply.with("godot3", docs.remarks.join(" ")).with("godot_version", &*reference.version))
    }
}
