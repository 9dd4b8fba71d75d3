//! Which tools are offered, as the environment chooses at launch.

use godot_mcp_protocol::catalog::editor::{Batch, GetStatus};
use godot_mcp_protocol::catalog::{self, CATEGORIES, Spec, Tool};
use godot_mcp_protocol::value::spelling::{boolean, same_name};
use godot_mcp_protocol::{Code, Error, Json, Object, Result};

const CATEGORIES_VARIABLE: &str = "GODOT_MCP_CATEGORIES";
const READ_ONLY_VARIABLE: &str = "GODOT_MCP_READ_ONLY";
const PROFILE_VARIABLE: &str = "GODOT_MCP_PROFILE";

pub struct Filter {
    categories: Vec<&'static str>,
    /// The variable that chose `categories`.
    chosen_by: &'static str,
    pub is_read_only: bool,
    pub typos: Vec<String>,
}

impl Filter {
    pub fn from_environment() -> Self {
        let [listed, profile] = [CATEGORIES_VARIABLE, PROFILE_VARIABLE]
            .map(|name| std::env::var(name).unwrap_or_default().trim().to_owned());
        let slugs = CATEGORIES.map(|(slug, _)| slug);
        let mut typos = Vec::new();
        let mut typo = |variable: &str, name: &str, valid: &[&str]| {
            let valid = valid.join(", ");
            typos.push(format!("{variable}: '{name}' is unknown and ignored. Valid: {valid}."));
        };

        // Any doubt counts as on.
        let switch = std::env::var(READ_ONLY_VARIABLE).unwrap_or_default();
        let is_read_only = !switch.trim().is_empty() && boolean(&switch.into()) != Some(false);

        let is_core = same_name(&profile, "core");
        if !is_core && !["", "all", "full"].iter().any(|name| same_name(name, &profile)) {
            typo(PROFILE_VARIABLE, &profile, &["core", "all"]);
        }
        if listed.is_empty() {
            let kept = CATEGORIES.iter().filter(|(_, in_core)| *in_core || !is_core);
            let categories = kept.map(|(slug, _)| *slug).collect();
            return Self { categories, chosen_by: PROFILE_VARIABLE, is_read_only, typos };
        }

        let mut categories = Vec::new();
        for name in listed.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            match slugs.iter().find(|slug| same_name(slug, name)) {
                Some(slug) => categories.push(*slug),
                None => typo(CATEGORIES_VARIABLE, name, &slugs),
            }
        }
        if categories.is_empty() {
            categories = slugs.into();
        }
        Self { categories, chosen_by: CATEGORIES_VARIABLE, is_read_only, typos }
    }

    /// `get_status` always stays, since it is what explains a wrong filter.
    pub fn offers(&self, spec: &Spec) -> bool {
        let is_chosen =
            self.categories.contains(&spec.category) || spec.name == GetStatus::spec().name;
        is_chosen && !self.forbids(spec)
    }

    /// `batch` does only what its steps do, and those are checked one by one.
    fn forbids(&self, spec: &Spec) -> bool {
        self.is_read_only && !spec.is_read_only() && spec.name != Batch::spec().name
    }

    pub fn check(&self, spec: &Spec) -> Result<()> {
        if self.offers(spec) {
            return Ok(());
        }
        let error = Error::new(Code::UnknownTool, format!("Tool not found: {}", spec.name));
        if self.forbids(spec) {
            return Err(error.hint(format!(
                "{READ_ONLY_VARIABLE} allows only tools that change nothing and run no code."
            )));
        }
        Err(error.hint(format!(
            "{} hides its category, '{}'. Change that in the MCP client's configuration.",
            self.chosen_by, spec.category
        )))
    }

    /// Keeps `batch` from reaching a hidden tool. `args` must be repaired.
    pub fn check_steps(&self, spec: &Spec, args: &Object) -> Result<()> {
        let steps = args.get("calls").filter(|_| spec.name == Batch::spec().name);
        for (index, step) in steps.and_then(Json::as_array).into_iter().flatten().enumerate() {
            let named = catalog::find(step["tool"].as_str().unwrap_or_default());
            named.and_then(|spec| self.check(spec)).map_err(|error| {
                error.within(format_args!("Step {index}")).detail("step", index)
            })?;
        }
        Ok(())
    }
}
