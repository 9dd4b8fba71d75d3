//! Sums up a project in a size that does not grow with it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use godot_mcp_protocol::catalog::insight::GetProjectOverview;
use godot_mcp_protocol::reply::{Reply, size};
use godot_mcp_protocol::value::Literal;
use godot_mcp_protocol::{Json, Result, json};

use super::ProjectTool;
use crate::Project;
use crate::gdscript::{MemberKind, Script, Typing};
use crate::guidance::{conventions as owner, notes};
use crate::index::{ADDONS, FileId, Index, Kind, RES};

/// The leading items that fit in `bytes`, then how many do not.
fn brief<T: AsRef<str>>(items: impl IntoIterator<Item = T>, bytes: usize) -> Json {
    let (mut items, mut shown, mut used) = (items.into_iter(), Vec::new(), 0);
    while let Some(item) = items.next() {
        let item = json!(format!("{:.200}", item.as_ref()));
        used += size(&item) + 1;
        if used > bytes {
            shown.push(format!("and {} more", items.count() + 1).into());
            break;
        }
        shown.push(item);
    }
    shown.into()
}

fn plain(value: &str) -> String {
    let text = match Literal::parse(value) {
        Some(Literal::Call(_, items)) => items.into_iter().next().map(Literal::into_json),
        other => other.map(Literal::into_json),
    };
    format!("{:.200}", text.as_ref().and_then(Json::as_str).unwrap_or(value))
}

/// Each distinct item with its count, the commonest first.
pub(super) fn tally<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_insert(0) += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}

/// The commonest habit, with its share unless it is the only one.
fn habit(habits: impl IntoIterator<Item = &'static str>) -> Option<String> {
    let counts = tally(habits);
    let (name, count) = counts.first()?;
    let share = 100 * count / counts.iter().map(|(_, count)| count).sum::<usize>();
    Some(if share == 100 { (*name).to_owned() } else { format!("{name} ({share}%)") })
}

fn naming(name: &str) -> &'static str {
    let name = name.trim_start_matches('_');
    match (name.starts_with(char::is_uppercase), name.contains(char::is_uppercase)) {
        (true, _) => "PascalCase",
        (_, true) => "camelCase",
        _ if name.contains('-') => "kebab-case",
        _ => "snake_case",
    }
}

fn conventions(index: &Index, scripts: &[FileId], scenes: &[FileId]) -> Json {
    let parsed =
        || scripts.iter().filter_map(|id| Some((&index[*id], index[*id].script.as_ref()?)));
    let members = |kind| {
        let all =
            parsed().flat_map(|(file, script)| script.members.iter().map(move |it| (file, it)));
        all.filter(move |(_, member)| member.kind == kind)
    };
    let names = |kind| habit(members(kind).map(|(file, member)| naming(file.slice(member.name))));
    let typed = |typing: Typing| match typing.declared.is_some() || typing.is_inferred {
        true => "typed",
        false => "untyped",
    };
    let locals = parsed().flat_map(|(_, script): (_, &Script)| &script.locals).map(|it| it.typing);
    let variables = members(MemberKind::Variable).map(|(_, it)| it.typing).chain(locals);
    let files = scripts.iter().chain(scenes).filter_map(|id| index[*id].path.rsplit('/').next());
    let sections = scenes.iter().flat_map(|id| index[*id].tagged("node"));
    let indents = parsed().filter_map(|(file, _)| match file.text.contains("\n\t") {
        true => Some("tabs"),
        false => file.text.contains("\n  ").then_some("spaces"),
    });
    json!({})
        .with("files", habit(files.map(naming)))
        .with("nodes", habit(sections.filter_map(|node| Some(naming(&node.string("name")?)))))
        .with("functions", names(MemberKind::Function))
        .with("variables", names(MemberKind::Variable))
        .with("variable_types", habit(variables.map(typed)))
        .with("return_types", habit(members(MemberKind::Function).map(|(_, it)| typed(it.typing))))
        .with("indentation", habit(indents))
}

/// What the owner and earlier conversations have to say.
fn guidance(project: &Project) -> Json {
    const CONVENTIONS_BYTES: usize = 1_700;
    let owners = owner::excerpt(project, CONVENTIONS_BYTES);
    let owners = owners.unwrap_or_else(|fault| Some(fault.to_string()));
    let notes = notes::all(project).map(|notes| notes.into_iter().map(|note| note.text));
    let notes = notes.map_or_else(|fault| vec![Err(fault)], Vec::from_iter);
    let notes = Vec::from_iter(notes.into_iter().map(|it| it.unwrap_or_else(|it| it.to_string())));
    let shown = brief(&notes, 800);
    let more = (shown != json!(notes)).then_some("remember with action=list gives them in full.");
    json!({}).with("owner_conventions", owners).with("notes", shown).with("more_notes", more)
}

impl ProjectTool for GetProjectOverview {
    fn run(self, project: &Project) -> Result<Json> {
        let index = project.index();
        let setting = |section, key| index.setting(section, key).map(plain);
        let uses = index.gather(|id| index.dependencies(id));
        let uses: HashMap<FileId, usize> = tally(uses).into_iter().collect();
        let own = || index.ids().filter(|id| !index[*id].is_in_addons());
        let most_used = |kind| {
            let mut ids: Vec<FileId> = own().filter(|id| index[*id].kind == kind).collect();
            let is_main = |id: FileId| kind == Kind::Scene && index.main_scene() == Some(id);
            ids.sort_by_cached_key(|id| {
                Reverse((is_main(*id), uses.get(id), index[*id].text.len()))
            });
            ids
        };
        let (scripts, scenes) = (most_used(Kind::Script), most_used(Kind::Scene));

        let scene = |id: &FileId| {
            let root = index.places(*id).next().and_then(|root| index.class_of(root));
            let (path, nodes) = (&index[*id].path, index.places(*id).count());
            format!("{path}: {}, {nodes} nodes", root.as_deref().unwrap_or("?"))
        };
        let class = |id: &FileId| {
            let base = index.script_lineage(*id).nth(1).map(|base| index.script_name(base));
            let base = base.or(index.native_base((*id).into())).unwrap_or("?");
            let name = index[*id].class_name().map_or_else(String::new, |name| format!("{name} "));
            format!("{}: {name}extends {base}", index[*id].path)
        };
        let autoloads = index.settings("autoload").map(|(name, value)| {
            let path =
                index.autoload(name).map_or_else(|| plain(value), |id| index[id].path.clone());
            format!("{name}: {path}")
        });
        let layers = index
            .settings("layer_names")
            .map(|(key, name)| format!("{}: {}", key.replace("/layer_", " "), plain(name)));
        let files = own().filter(|id| index[*id].kind != Kind::Sidecar);
        let folders =
            tally(files.filter_map(|id| Some(index[id].path[RES.len()..].split_once('/')?.0)));
        let addons = index.under(ADDONS).filter_map(|id| index[id].path.split('/').nth(3));
        let keys = |section| index.settings(section).map(|(key, _)| key);
        let [width, height] =
            [("window/size/viewport_width", "1152"), ("window/size/viewport_height", "648")]
                .map(|(key, default)| setting("display", key).unwrap_or(default.into()));
        let renderer = setting("rendering", "renderer/rendering_method");

        let ticks = setting("physics", "common/physics_ticks_per_second");
        let ticks: Option<u64> = ticks.and_then(|ticks| ticks.parse().ok());
        let guidance = guidance(project);
        // Guidance takes its room from the lists that other tools give as well.
        let room = |bytes: usize| bytes - (size(&guidance) / 2).min(900);
        let [scene_room, class_room] = [1_300, 1_500].map(room);

        let mut reply = guidance
            .with("name", setting("application", "config/name"))
            .with("godot_version", setting("application", "config/features"))
            .with("renderer", renderer.unwrap_or("forward_plus".into()))
            .with("viewport", format!("{width}x{height}"))
            .with("physics_ticks_per_second", ticks.filter(|ticks| *ticks != 60))
            .with("main_scene", index.main_scene().map(|id| &*index[id].path))
            .with("scene_count", scenes.len())
            .with("script_count", scripts.len())
            .with("folders", brief(folders.iter().map(|(name, n)| format!("{name}/ {n}")), 300))
            .with("addons", brief(tally(addons).iter().map(|(name, _)| name), 200))
            .with("autoloads", brief(autoloads, 600))
            .with("actions", brief(keys("input"), 500))
            .with("layers", brief(layers, 500))
            .with("groups", brief(keys("global_group"), 200))
            .with("scenes", brief(scenes.iter().map(scene), scene_room))
            .with("classes", brief(scripts.iter().map(class), class_room))
            .with("conventions", conventions(&index, &scripts, &scenes))
            .with("unreadable", brief(index.unreadable().iter().filter_map(Json::as_str), 300));
        for (key, value) in &project.editor.state {
            reply[key] = match value {
                Json::Array(items) => brief(items.iter().filter_map(Json::as_str), 600),
                other => other.clone(),
            };
        }
        Ok(reply)
    }
}
