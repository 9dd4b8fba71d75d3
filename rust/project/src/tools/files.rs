//! Lists, searches and reads files.

use godot_mcp_protocol::catalog::project::{ListProjectFiles, ReadFile, SearchFiles, SearchKind};
use godot_mcp_protocol::catalog::script::{ReadScript, SearchInScripts};
use godot_mcp_protocol::reply::{Reply, page};
use godot_mcp_protocol::{Error, Json, Result, json};
use rayon::prelude::*;
use regex::RegexBuilder;

use super::ProjectTool;
use crate::gdscript::check_line_ends;
use crate::gdscript::outline::Outline;
use crate::text::{TextFile, line_count};
use crate::{Project, ResPath};

impl ProjectTool for ListProjectFiles {
    fn run(self, project: &Project) -> Result<Json> {
        let filter = self.filter.unwrap_or_default().to_lowercase();
        let mut files = project.files(&project.folder(self.path.as_deref())?);
        files.retain(|file| file.as_str().to_lowercase().ends_with(filter.trim_start_matches('*')));
        Ok(page(["files", "total"], files.iter().map(Json::from), self.max_results, self.offset))
    }
}

impl ProjectTool for SearchFiles {
    fn run(self, project: &Project) -> Result<Json> {
        let query = non_empty(&self.query)?;
        let lowercase = query.to_lowercase();
        let row = |file: &ResPath| json!({"path": file.as_str(), "name": file.file_name()});
        let found = |file: &ResPath| match self.kind {
            SearchKind::Name => {
                file.file_name().to_lowercase().contains(&lowercase).then(|| row(file))
            }
            SearchKind::Content => {
                let text = searchable_text(file)?;
                let number = line_count(&text[..text.find(query)?]);
                let line = text.lines().nth(number - 1).unwrap_or_default().trim();
                Some(row(file).with("line", number).with("text", format!("{line:.120}")))
            }
        };
        let files = project.files(&project.folder(None)?);
        let results = files.par_iter().filter_map(found).collect::<Vec<_>>().into_iter();
        Ok(page(["results", "total"], results, self.max_results, self.offset))
    }
}

impl ProjectTool for SearchInScripts {
    fn run(self, project: &Project) -> Result<Json> {
        const LONGEST_LINE: usize = 300;
        let pattern = RegexBuilder::new(&regex::escape(non_empty(&self.query)?))
            .case_insensitive(!self.case_sensitive)
            .build()
            .map_err(|_| Error::argument("query is too long.").hint("Search for a part of it."))?;
        let lines_in = |file: &ResPath| {
            let text =
                searchable_text(file).filter(|text| pattern.is_match(text)).unwrap_or_default();
            let matching = text.lines().zip(1..).filter(|(line, _)| pattern.is_match(line));
            let found = |(line, number): (&str, usize)| json!({"file": file.as_str(), "line": number, "text": format!("{:.LONGEST_LINE$}", line.trim())});
            matching.map(found).collect::<Vec<_>>()
        };
        let files = project.files(&project.folder(self.path.as_deref())?);
        let scripts = files.par_iter().filter(|file| file.has_extension(&["gd"]));
        let matches: Vec<Json> = scripts.flat_map_iter(lines_in).collect();
        let reply =
            page(["matches", "total_matches"], matches.into_iter(), self.max_results, self.offset);
        Ok(reply.with("query", self.query))
    }
}

impl ProjectTool for ReadFile {
    fn run(self, project: &Project) -> Result<Json> {
        let path = project.readable(&self.path)?;
        Ok(TextFile::read(&path)?.excerpt(self.start_line, self.end_line)?.with("path", &path))
    }
}

impl ProjectTool for ReadScript {
    fn run(self, project: &Project) -> Result<Json> {
        let path = project.readable(&self.script_path)?;
        let file = TextFile::read(&path)?;
        let Some(symbol) = self.symbol.filter(|symbol| !symbol.is_empty()) else {
            return Ok(file.excerpt(self.start_line, self.end_line)?.with("script_path", &path));
        };
        if self.start_line.or(self.end_line).is_some() {
            return Err(Error::argument("symbol and a range of lines exclude each other.")
                .hint("Pass one of them."));
        }
        let path = path.expect("a GDScript file, which symbol needs", &["gd"])?;
        check_line_ends(file.raw()).map_err(|error| error.within(&path))?;
        let outline = Outline::of(&file.text());
        let item = outline.find(&symbol, |_| true)?;
        let (first, last) = (item.first_line, item.last_line);
        let reply = file.excerpt(Some(first), Some(last))?.with("script_path", &path);
        Ok(reply.with("start_line", first).with("end_line", last))
    }
}

fn non_empty(query: &str) -> Result<&str> {
    if query.is_empty() {
        return Err(Error::argument("query is empty.").hint("Give the text to look for."));
    }
    Ok(query)
}

fn searchable_text(file: &ResPath) -> Option<String> {
    // Media make up most of a project's bytes, so they are not read only to be found binary.
    const MEDIA: [&str; 12] =
        ["png", "jpg", "jpeg", "webp", "exr", "hdr", "ogg", "wav", "mp3", "glb", "blend", "ttf"];
    if file.is_secret() || file.has_extension(&MEDIA) {
        return None;
    }
    TextFile::read(file).ok().map(|file| file.text())
}
