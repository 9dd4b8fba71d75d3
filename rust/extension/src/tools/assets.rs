//! Finds assets, and brings them into the project.

use std::path::{Path, PathBuf};

use godot::global::{str_to_var, var_to_str};
use godot_mcp_project::ResPath;
use godot_mcp_project::config::Config;
use godot_mcp_project::credits::{ASSET_EXTENSIONS, Credits};
use godot_mcp_project::text::TextFile;
use godot_mcp_protocol::catalog::assets::{FindAsset, ImportAsset};
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Code, Error, Json, Object as Fields, Result, json};

use super::authoring::arguments::like;
use super::project::in_style_of;
use super::{EditorTool, off_main_thread};
use crate::assets::libraries::{self, LICENSE, Offer};
use crate::assets::web::{self, Address};
use crate::assets::{Bundle, check_kind, file_name, is_zip, local};
use crate::dispatch::Hold;
use crate::editor::{Cx, files};
use crate::engine::project;
use crate::value::{load_resource, resolve_uid};

impl EditorTool for FindAsset {
    async fn run(self, cx: &mut Cx) -> Result<Json> {
        cx.release(Hold::Nobody);
        let most = usize::from(self.max_results.unwrap_or(10)).clamp(1, 50);
        let (mut results, mut failures) = (Vec::new(), Vec::new());
        for (library, _) in libraries::ALL
            .into_iter()
            .filter(|(library, _)| self.library.is_none_or(|only| only == *library))
        {
            match libraries::search(library, &self.query, self.kind, most).await {
                Ok(found) => results.push(found),
                Err(error) => failures.push(error),
            }
        }
        if results.is_empty() {
            return Err(failures.remove(0));
        }
        let warnings: Json = failures.into_iter().map(|error| error.message).collect();
        Ok(json!({"results": results.concat(), "license": LICENSE}).with("warnings", warnings))
    }
}

/// An asset's files, and what its source says of it.
struct Gathered {
    bundle: Bundle,
    /// Names the folder of an asset that has several files.
    name: String,
    credit: Json,
}

async fn download(cx: &Cx, offer: Offer, name: String) -> Result<Gathered> {
    let mut bundle = Bundle::default();
    for (path, url) in offer.files {
        let path = path.unwrap_or(Address::allowed(&url)?.file_name());
        let Some(path) = (if is_zip(&path) { Some(path) } else { bundle.admit(&path)? }) else {
            continue;
        };
        cx.progress(format!("Downloading {path}"));
        let bytes = web::get(&url, bundle.room()).await?;
        bundle = off_main_thread(move || bundle.add(path, &bytes[..]).map(|()| bundle)).await??;
    }
    Ok(Gathered {
        bundle,
        name,
        credit: json!({"source": offer.page}).with("author", offer.author),
    })
}

async fn from_disk(path: PathBuf) -> Result<Gathered> {
    let (name, model) = (file_name(&path), path.clone());
    let bundle = off_main_thread(move || local::read(&path)).await??;
    let needs = local::needs(&bundle);
    let bundle = off_main_thread(move || local::add_beside(bundle, &model, needs)).await??;
    // The name alone, as the folders of the user's machine do not belong in a shared file.
    Ok(Gathered { bundle, credit: json!({"source": name}), name })
}

async fn gather(cx: &Cx, call: &ImportAsset) -> Result<Gathered> {
    let source = call.source.trim();
    if Path::new(source).is_absolute() {
        return from_disk(source.into()).await;
    }
    let (scheme, id) = source.split_once(':').unwrap_or_default();
    let library = libraries::ALL.into_iter().find(|(_, name)| scheme.eq_ignore_ascii_case(name));
    if library.is_none() {
        check_kind(&Address::allowed(source)?.file_name())?;
    }
    if !call.license_acknowledged || (library.is_none() && call.license.is_none()) {
        let needed = if library.is_some() {
            format!("accepts {LICENSE}, pass")
        } else {
            "accepts its licence, pass license and".into()
        };
        return Err(Error::argument("Nothing is downloaded until its licence is acknowledged.")
            .hint(format!("If the user {needed} license_acknowledged=true.")));
    }
    let Some((library, _)) = library else {
        // A query may hold a token.
        let page = source.split('?').next().unwrap_or(source).to_owned();
        let offer = Offer { page, author: String::new(), files: vec![(None, source.into())] };
        return download(cx, offer, Address::allowed(source)?.file_name()).await;
    };
    let offer = libraries::offer(library, id, call.resolution.as_deref().unwrap_or("1k")).await?;
    let mut gathered = download(cx, offer, id.into()).await?;
    gathered.credit["license"] = LICENSE.into();
    Ok(gathered)
}

/// Copies the asset in. Gives its files, what was left out, and its credit.
async fn bring_in(cx: &mut Cx, call: &ImportAsset) -> Result<(Vec<ResPath>, Vec<String>, Json)> {
    let destination = project().resolve(call.destination.as_deref().unwrap_or("assets"))?;
    cx.release(Hold::Caller);
    let Gathered { bundle, name, credit } = gather(cx, call).await?;
    let bundle = off_main_thread(|| bundle.unpacked()).await??.in_import_order();
    cx.reclaim().await;

    let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
    let place = |file: &str| match (bundle.files.len(), destination.has_extension(ASSET_EXTENSIONS))
    {
        (1, true) => destination
            .clone()
            .expect("the same kind of file", &[file.rsplit('.').next().unwrap_or(file)])
            .map(|path| path.to_string()),
        (_, true) => {
            Err(Error::argument("The asset has several files.")
                .hint("Give a folder as destination."))
        }
        (2.., false) if call.destination.is_none() => Ok(format!("{destination}/{stem}/{file}")),
        _ => Ok(format!("{destination}/{file}")),
    };
    let paths = bundle
        .files
        .iter()
        .map(|(file, _)| project().writable(&place(file)?)?.vacant(call.overwrite));
    let paths: Vec<ResPath> = paths.collect::<Result<_>>()?;
    for (path, (_, bytes)) in paths.iter().zip(bundle.files) {
        cx.edit.write_file(path, bytes)?;
    }
    Ok((paths, bundle.skipped, credit))
}

/// Gives each asset those of `options` that its importer has. Each must suit at least one.
fn set_options(cx: &mut Cx, assets: &[ResPath], options: &Fields) -> Result<()> {
    let mut known = std::collections::BTreeSet::new();
    for sidecar in assets.iter().map(|asset| asset.sidecar(".import")).filter(ResPath::exists) {
        let before = TextFile::read(&sidecar)?.raw().to_owned();
        let mut text = before.clone();
        for entry in
            Config::parse(&before)?.entries().iter().filter(|entry| entry.section == "params")
        {
            known.insert(entry.key.clone());
            let Some(json) = options.get(&entry.key) else { continue };
            let value = like(&entry.key, json, &str_to_var(entry.value))?;
            text =
                Config::parse(&text)?.with("params", &entry.key, &var_to_str(&value).to_string());
        }
        if text != before {
            cx.edit.write_file(&sidecar, text)?;
        }
    }
    options.keys().find(|name| !known.contains(*name)).map_or(Ok(()), |name| {
        Err(Error::new(Code::PropertyNotFound, format!("The importer has no option '{name:.80}'."))
            .suggest(name, &known)
            .or_hint("Import it with none, and read its .import file."))
    })
}

/// An asset that was in the project already keeps what `credit` does not say.
fn record(
    cx: &mut Cx,
    mut credits: Credits,
    assets: &[ResPath],
    credit: &Json,
    is_new: bool,
) -> Result<()> {
    for asset in assets {
        let old =
            credits.records().get(asset.as_str()).and_then(Json::as_object).filter(|_| !is_new);
        let fields = old.into_iter().chain(credit.as_object()).flatten();
        let merged = fields.map(|(key, value)| (key.clone(), value.clone())).collect();
        credits.set(asset, Json::Object(merged));
    }
    let file = credits.file.clone();
    cx.edit.write_file(&file, in_style_of(&file, &credits.into_text()))
}

impl EditorTool for ImportAsset {
    async fn run(mut self, cx: &mut Cx) -> Result<Json> {
        self.source = resolve_uid(&self.source)?;
        let is_new = self.source.contains(':') && !self.source.starts_with("res://")
            || Path::new(&self.source).is_absolute();
        let (mut assets, skipped, credit) = match (is_new, &self.destination) {
            (true, _) => bring_in(cx, &self).await?,
            (false, None) => (
                vec![project().writable(project().existing(&self.source)?.as_str())?],
                Vec::new(),
                json!({}),
            ),
            (false, Some(_)) => {
                return Err(Error::argument("That file is in the project already.")
                    .hint("Leave destination out."));
            }
        };
        assets.retain(|file| file.has_extension(ASSET_EXTENSIONS));
        if assets.is_empty() {
            return Err(Error::new(
                Code::Unsupported,
                "The source holds no asset that Godot imports.",
            )
            .hint(format!("Those are: {}.", ASSET_EXTENSIONS.join(", "))));
        }
        let credits = Credits::read(project())?;
        cx.progress(format!("Importing {} files", assets.len()));
        assets.iter().filter(|_| !is_new).for_each(files::prepare_to_load);
        files::import_pending().await;
        if !self.import_options.is_empty() {
            set_options(cx, &assets, &self.import_options)?;
            files::import_pending().await;
        }
        let loaded = |asset: &ResPath| {
            Ok(
                json!({"path": asset.as_str(), "class": load_resource(asset.as_str())?.get_class().to_string()}),
            )
        };
        let listed: Vec<Json> = assets.iter().map(loaded).collect::<Result<_>>()?;

        let credit = credit.with("author", self.author).with("license", self.license);
        if is_new && credit["license"].is_null() {
            cx.edit.remark("warnings", "No license was given, so audit_licenses will list it.");
        }
        if credit != json!({}) {
            record(cx, credits, &assets, &credit, is_new)?;
        }
        Ok(json!({"count": listed.len(), "assets": Budget::share(4).take(listed)})
            .with("credit", credit)
            .with("skipped", skipped))
    }
}
