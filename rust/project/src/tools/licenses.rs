//! Finds assets whose licence nobody has recorded.

use std::collections::BTreeMap;

use godot_mcp_protocol::catalog::assets::AuditLicenses;
use godot_mcp_protocol::reply::{Budget, Reply, page};
use godot_mcp_protocol::{Json, Result, json};

use super::ProjectTool;
use crate::Project;
use crate::credits::{ASSET_EXTENSIONS, Credits};

impl ProjectTool for AuditLicenses {
    fn run(self, project: &Project) -> Result<Json> {
        let credits = Credits::read(project)?;
        let (mut unrecorded, mut licenses) = (Vec::new(), BTreeMap::<&str, usize>::new());
        let files = project.files(&project.folder(self.path.as_deref())?);
        for asset in files.iter().filter(|file| file.has_extension(ASSET_EXTENSIONS)) {
            match credits
                .records()
                .get(asset.as_str())
                .and_then(|record| record["license"].as_str())
            {
                Some(license) => *licenses.entry(license).or_default() += 1,
                None => unrecorded.push(Json::from(asset)),
            }
        }
        let gone = credits
            .records()
            .keys()
            .filter(|path| !project.resolve(path).is_ok_and(|file| file.exists()));
        let hint = (!unrecorded.is_empty())
            .then_some("To record one, call import_asset with it as source, and its license.");
        Ok(page(
            ["unrecorded", "unrecorded_count"],
            unrecorded.into_iter(),
            self.max_results,
            self.offset,
        )
        .with("licenses", json!(licenses))
        .with("records_without_file", Budget::share(16).take(gone.map(|path| json!(path))))
        .with("hint", hint))
    }
}
