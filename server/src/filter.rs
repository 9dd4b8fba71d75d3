//! Which tools are allowed and which of those are listed, as the environment chooses at launch.

use godot_mcp_protocol::catalog::editor::{Batch, GetStatus};
use godot_mcp_protocol::catalog::guidance::{CallTool, FindTools, ReadMore};
use godot_mcp_protocol::catalog::{self, CATEGORIES, Profile, Spec, Tool};
use godot_mcp_protocol::value::spelling::{boolean, same_name};
use godot_mcp_protocol::{Code, Error, Json, Object, Result};

const CATEGORIES_VARIABLE: &str = "GODOT_MCP_CATEGORIES";
const READ_ONLY_VARIABLE: &str = "GODOT_MCP_READ_ONLY";
pub(crate) const PROFILE_VARIABLE: &str = "GODOT_MCP_PROFILE";

pub struct Filter {
    profile: Profile,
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

        let profile = Profile::named(&profile).unwrap_or_else(|| {
            typo(PROFILE_VARIABLE, &profile, &Profile::ALL.map(Profile::name));
            Profile::Full
        });
        let is_core = profile == Profile::Core;
        if listed.is_empty() {
            let kept = CATEGORIES.iter().filter(|(_, in_core)| *in_core || !is_core);
            let categories = kept.map(|(slug, _)| *slug).collect();
            return Self { profile, categories, chosen_by: PROFILE_VARIABLE, is_read_only, typos };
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
        // `core` is itself a choice of categories, which this one replaces.
        let profile = if is_core { Profile::Full } else { profile };
        Self { profile, categories, chosen_by: CATEGORIES_VARIABLE, is_read_only, typos }
    }

    pub fn lists(&self, spec: &Spec) -> bool {
        self.allows(spec) && self.profile.lists(spec)
    }

    pub fn allows(&self, spec: &Spec) -> bool {
        (self.categories.contains(&spec.category) || self.needs(spec)) && !self.forbids(spec)
    }

    /// What explains a wrong filter, ends a cut reply, or leads to the tools that are not listed.
    fn needs(&self, spec: &Spec) -> bool {
        is_among(spec, [GetStatus::spec(), ReadMore::spec()])
            || (self.is_lean() && is_among(spec, [FindTools::spec(), CallTool::spec()]))
    }

    /// `batch` and `call_tool` do only what the calls in them do, and those are checked one by one.
    fn forbids(&self, spec: &Spec) -> bool {
        let can_only_read = spec.is_read_only()
            || spec.reading_action.is_some()
            || is_among(spec, [Batch::spec(), CallTool::spec()]);
        self.is_read_only && !can_only_read
    }

    pub fn is_lean(&self) -> bool {
        self.profile == Profile::Lean
    }

    pub fn allows_all(&self) -> bool {
        !self.is_read_only && CATEGORIES.iter().all(|(slug, _)| self.categories.contains(slug))
    }

    pub fn check(&self, spec: &Spec) -> Result<()> {
        if self.allows(spec) {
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

    /// Keeps an allowed tool from doing what a hidden one would. `args` must be repaired.
    pub fn check_arguments(&self, spec: &Spec, args: &Object) -> Result<()> {
        if let Some(action) = spec.reading_action
            && self.is_read_only
            && !spec.only_reads(args)
        {
            let message = format!("{READ_ONLY_VARIABLE} lets {} change nothing.", spec.name);
            return Err(Error::argument(message).hint(format!("Only action={action} works.")));
        }
        let steps = args.get("calls").filter(|_| spec.name == Batch::spec().name);
        for (index, step) in steps.and_then(Json::as_array).into_iter().flatten().enumerate() {
            self.check_step(step["tool"].as_str().unwrap_or_default()).map_err(|error| {
                error.within(format_args!("Step {index}")).detail("step", index)
            })?;
        }
        Ok(())
    }

    fn check_step(&self, tool: &str) -> Result<()> {
        let spec = catalog::find(tool)?;
        if is_among(spec, [Batch::spec(), CallTool::spec()]) {
            return Err(Error::argument(format!("{tool} cannot be batched."))
                .hint("Name the tools themselves. A step takes tools that are not listed, too."));
        }
        self.check(spec)
    }
}

fn is_among<const N: usize>(spec: &Spec, others: [&Spec; N]) -> bool {
    others.iter().any(|other| other.name == spec.name)
}
