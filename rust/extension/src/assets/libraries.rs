//! Poly Haven's public API, and version 2 of ambientCG's.

use godot::prelude::GString;
use godot_mcp_protocol::catalog::assets::{AssetKind, Library};
use godot_mcp_protocol::{Code, Error, Json, Result, json};

use super::web::get_json;

pub const LICENSE: &str = "CC0-1.0";
pub const ALL: [(Library, &str); 2] =
    [(Library::Polyhaven, "polyhaven"), (Library::Ambientcg, "ambientcg")];

/// What there is to download for one asset.
pub struct Offer {
    pub page: String,
    pub author: String,
    /// Each address, with the path that its file must have, if it has to have one.
    pub files: Vec<(Option<String>, String)>,
}

fn api(library: Library) -> String {
    let (variable, usual) = match library {
        Library::Polyhaven => ("GODOT_MCP_POLYHAVEN_API", "https://api.polyhaven.com"),
        Library::Ambientcg => ("GODOT_MCP_AMBIENTCG_API", "https://ambientcg.com/api/v2"),
    };
    std::env::var(variable).unwrap_or_else(|_| usual.into())
}

fn encoded(text: &str) -> GString {
    GString::from(text).uri_encode()
}

fn entries(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

fn authors(asset: &Json) -> String {
    entries(&asset["authors"]).map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
}

fn found(source: String, name: &Json, tags: &Json) -> Json {
    let short = |text: &Json| format!("{:.80}", text.as_str().unwrap_or_default());
    json!({"source": source, "name": short(name), "tags": items(tags).take(8).map(short).collect::<Vec<_>>().join(", ")})
}

/// The most popular matches first.
pub async fn search(
    library: Library,
    query: &str,
    kind: AssetKind,
    most: usize,
) -> Result<Vec<Json>> {
    if library == Library::Ambientcg {
        let (kind, query) = (["Material", "HDRI", "3DModel"][kind as usize], encoded(query));
        let url = format!(
            "{}/full_json?q={query}&type={kind}&limit={most}&sort=Popular&include=tagData,displayData",
            api(library)
        );
        let describe = |asset: &Json| {
            Some(found(
                format!("ambientcg:{}", asset["assetId"].as_str()?),
                &asset["displayName"],
                &asset["tags"],
            ))
        };
        return Ok(items(&get_json(&url).await?["foundAssets"])
            .filter_map(describe)
            .take(most)
            .collect());
    }
    // It has no search, so the query never leaves the machine.
    let all = get_json(&format!(
        "{}/assets?type={}",
        api(library),
        ["textures", "hdris", "models"][kind as usize]
    ))
    .await?;
    let query = query.to_lowercase();
    let is_match = |(id, asset): &(&String, &Json)| {
        let text = format!("{id} {} {} {}", asset["name"], asset["tags"], asset["categories"])
            .to_lowercase();
        query.split_whitespace().all(|word| text.contains(word))
    };
    let mut matches: Vec<_> = entries(&all).filter(is_match).collect();
    matches.sort_by_key(|(_, asset)| std::cmp::Reverse(asset["download_count"].as_u64()));
    Ok(matches
        .into_iter()
        .take(most)
        .map(|(id, asset)| found(format!("polyhaven:{id}"), &asset["name"], &asset["tags"]))
        .collect())
}

pub async fn offer(library: Library, id: &str, resolution: &str) -> Result<Offer> {
    let offer = match library {
        Library::Polyhaven => poly_haven(encoded(id), &resolution.to_lowercase()).await?,
        Library::Ambientcg => ambient_cg(encoded(id), &resolution.to_uppercase()).await?,
    };
    if offer.files.is_empty() {
        return Err(Error::new(
            Code::NotFound,
            format!("The library has no '{id:.80}' in {resolution:.20}."),
        )
        .hint("Use a source from find_asset, and 1k, 2k or 4k."));
    }
    Ok(offer)
}

async fn poly_haven(id: GString, resolution: &str) -> Result<Offer> {
    const MAPS: [&str; 6] = ["Diffuse", "nor_gl", "Rough", "Metal", "AO", "Displacement"];
    let api = api(Library::Polyhaven);
    let (about, all) = (
        get_json(&format!("{api}/info/{id}")).await?,
        get_json(&format!("{api}/files/{id}")).await?,
    );
    let model = &all["gltf"][resolution]["gltf"];
    let files: Vec<(Option<&String>, &Json)> = match about["type"].as_u64() {
        Some(0) => vec![(None, &all["hdri"][resolution]["hdr"])],
        Some(1) => MAPS.iter().map(|map| (None, &all[map][resolution]["jpg"])).collect(),
        _ => [(None, model)]
            .into_iter()
            .chain(entries(&model["include"]).map(|(path, file)| (Some(path), file)))
            .collect(),
    };
    let files = files
        .into_iter()
        .filter_map(|(path, file)| Some((path.cloned(), file["url"].as_str()?.into())))
        .collect();
    Ok(Offer { page: format!("https://polyhaven.com/a/{id}"), author: authors(&about), files })
}

async fn ambient_cg(id: GString, resolution: &str) -> Result<Offer> {
    let listing =
        get_json(&format!("{}/full_json?id={id}&include=downloadData", api(Library::Ambientcg)))
            .await?;
    let kinds = entries(
        &listing["foundAssets"][0]["downloadFolders"]["default"]["downloadFiletypeCategories"],
    );
    // Such as 1K-JPG, LQ-1K-PNG or 1K-HDR.
    let has = |file: &Json, part: &str| {
        file["attribute"].as_str().is_some_and(|text| text.split('-').any(|own| own == part))
    };
    let fitting =
        kinds.flat_map(|(_, kind)| items(&kind["downloads"])).filter(|file| has(file, resolution));
    let best = fitting
        .min_by_key(|file| (has(file, "TONEMAPPED"), !has(file, "JPG"), file["size"].as_u64()));
    let files = best
        .and_then(|file| Some((None, file["downloadLink"].as_str()?.into())))
        .into_iter()
        .collect();
    Ok(Offer { page: format!("https://ambientcg.com/a/{id}"), author: "ambientCG".into(), files })
}
