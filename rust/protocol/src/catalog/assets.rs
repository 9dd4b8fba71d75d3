//! Tools that bring images, sounds, fonts and models into the project, and keep their credits.

use crate::Object;

choice! {
    #[derive(Default)]
    pub enum AssetKind {
        #[default]
        Texture,
        Hdri,
        Model,
    }
}

choice! {
    pub enum Library {
        Polyhaven,
        Ambientcg,
    }
}

tools! {
    "resource";

    /// Copy or download an image, sound, font or model, or a zip of them, import it and record its
    /// credits. Given a res:// file, it changes that file's options and credits.
    #[tool("import_asset", "Import Asset", Editor, Edits, seconds(600))]
    pub struct ImportAsset {
        /// An absolute path, an https address, or a source from find_asset
        pub source: String,
        /// A folder or file; default res://assets
        pub destination: Option<String>,
        /// As in its .import file
        #[serde(default)]
        pub import_options: Object,
        pub author: Option<String>,
        pub license: Option<String>,
        /// The user accepts the licence; needed to download
        #[serde(default)]
        pub license_acknowledged: bool,
        /// For libraries; default 1k
        pub resolution: Option<String>,
        #[serde(default)]
        pub overwrite: bool,
    }

    /// Search the CC0 libraries Poly Haven and ambientCG, over the network.
    #[tool("find_asset", "Find Asset", Editor, Reads, seconds(90))]
    pub struct FindAsset {
        pub query: String,
        #[serde(default, rename = "type")]
        pub kind: AssetKind,
        pub library: Option<Library>,
        /// For each library; default 10
        pub max_results: Option<u8>,
    }

    /// List the asset files that have no recorded licence, and count the rest by licence.
    #[tool("audit_licenses", "Audit Licenses", Project, Reads)]
    pub struct AuditLicenses {
        pub path: Option<String>,
        pub max_results: Option<i64>,
        pub offset: Option<usize>,
    }
}
