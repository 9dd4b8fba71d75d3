//! Finds a node, and the paths that name it.

use std::collections::HashSet;

use godot_mcp_protocol::{Code, Error, Result};

use super::{FileId, Index, PathSite, Place, Proof, SiteKind, Use};

impl SiteKind {
    fn name(self) -> &'static str {
        match self {
            Self::Shorthand | Self::Lookup | Self::Probe => "script",
            Self::Property => "stored value",
            Self::Track(_) => "track",
            Self::Structure => "child",
            Self::Connection => "connection",
        }
    }
}

impl Index {
    /// Where paths lead to or through a node, in any scene that has it.
    pub fn node_uses(&self, node: Place) -> Vec<Use> {
        self.paths_where(|_, _, named| self.node(named).origin == self.node(node).origin)
    }

    /// The paths that would lead nowhere without `nodes`, but for those that go along with them.
    pub fn broken_without(&self, nodes: &[Place]) -> Vec<Use> {
        let origins: HashSet<_> = nodes.iter().filter_map(|node| self.node(*node).origin).collect();
        let goes = |place: Place| {
            let tree = self.tree(place.scene);
            tree.ancestry(place.node)
                .filter_map(|node| tree.nodes[node].origin)
                .any(|origin| origins.contains(&origin))
        };
        self.paths_where(|site, start, named| {
            let is_structure = matches!(site.kind, SiteKind::Structure | SiteKind::Connection);
            let is_cut = is_structure && nodes.first().is_some_and(|node| node.scene == site.file);
            !is_cut && goes(named) && !goes(start)
        })
    }

    /// The paths that pass `counts`, given where they start and a node that they name.
    fn paths_where(&self, counts: impl Fn(&PathSite, Place, Place) -> bool + Sync) -> Vec<Use> {
        Use::in_order(self.gather(|file| {
            let passes = |site: &&PathSite| {
                let path = site.path(self);
                let names_it = |start: &Place| {
                    let route = self.route(*start, &path);
                    let names = path.trim_start_matches("/root/").split('/');
                    names
                        .zip(route.steps())
                        .any(|(name, step)| !name.starts_with('.') && counts(site, *start, *step))
                };
                site.starts.iter().any(names_it)
            };
            let sites = self.path_sites(file).iter().filter(passes);
            sites
                .map(|site| Use {
                    file: site.file,
                    span: site.span,
                    kind: site.kind.name(),
                    proof: Proof::Proved,
                })
                .collect::<Vec<_>>()
        }))
    }

    /// The node at `path` from the scene's root.
    pub fn find_node(&self, scene: FileId, path: &str) -> Result<Place> {
        let root = Place { scene, node: 0 };
        let named_root = || {
            let rest = path.strip_prefix(&*self.node(root).name)?;
            self.route(root, if rest.is_empty() { "." } else { rest.strip_prefix('/')? }).end()
        };
        let found = self.route(root, path).end().filter(|place| place.scene == scene);
        found.or_else(named_root).ok_or_else(|| {
            Error::new(
                Code::NodeNotFound,
                format!("No node '{path:.200}' in {}.", self[scene].path),
            )
            .suggest(path, self.places(scene).map(|place| self.path_of(place)))
            .or_hint("get_scene_tree lists the nodes.")
        })
    }
}
