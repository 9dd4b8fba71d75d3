//! Finding tools, skills and notes.

use crate::Object;

choice! {
    #[derive(Default)]
    pub enum NoteAction {
        #[default]
        Add,
        List,
        Remove,
    }
}

tools! {
    "project";

    /// Search all tools, listed or not, by what you want to do, such as "paint tiles". Gives the
    /// best with their schemas and examples. Look here before you write a script for a job.
    #[tool("find_tools", "Find Tools", Server, Reads)]
    pub struct FindTools {
        pub query: String,
        /// Default 4
        pub max_results: Option<usize>,
    }

    /// Run a tool that is not in your list, such as one from find_tools.
    #[tool("call_tool", "Call Tool", Server, RunsCode)]
    pub struct CallTool {
        pub tool: String,
        #[serde(default)]
        pub args: Object,
    }

    /// The next part of a reply that was cut, in the same shape. Runs nothing again.
    #[tool("read_more", "Read More", Server, Reads)]
    pub struct ReadMore {
        pub cursor: u64,
    }

    /// The skills, with where each comes from, what it overrides, and why any was skipped.
    #[tool("skills_list", "List Skills", Server, Reads)]
    pub struct SkillsList {}

    /// Read a skill, a short guide to one kind of job, before you start such a job. With no name,
    /// lists them.
    #[tool("skills_get", "Read Skill", Server, Reads)]
    pub struct SkillsGet {
        pub name: Option<String>,
        /// One of its files; default SKILL.md
        pub file: Option<String>,
    }

    /// Keep a decision or a lesson in the project for later conversations, which see it in
    /// get_project_overview. add takes text, remove an id. Not an undo step.
    #[tool("remember", "Remember", Project, Acts, not_in_batch(), reads_on("list"))]
    pub struct Remember {
        #[serde(default)]
        pub action: NoteAction,
        pub text: Option<String>,
        pub id: Option<String>,
    }
}
