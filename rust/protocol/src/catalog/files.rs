//! Tools that move, copy and delete files without breaking what refers to them.

tools! {
    "project";

    /// Move or rename a file or folder, keeping uids and import settings and updating every path
    /// to it. Paths that code builds are listed as unproved.
    #[tool("move_file", "Move File", Editor, Edits, indexed())]
    pub struct MoveFile {
        pub path: String,
        /// The new name, or a folder to move into
        pub new_path: String,
        /// Only show the diff
        #[serde(default)]
        pub dry_run: bool,
    }

    /// Copy a file or folder as it is saved, with new uids. A copied script loses its class_name.
    #[tool("copy_file", "Copy File", Editor, Edits, indexed())]
    pub struct CopyFile {
        pub path: String,
        pub new_path: String,
    }

    /// Move a file or folder to the trash. Refuses, listing the references, while it is in use.
    #[tool("delete_file", "Delete File", Editor, Destroys, indexed())]
    pub struct DeleteFile {
        pub path: String,
        #[serde(default)]
        pub force: bool,
    }
}
