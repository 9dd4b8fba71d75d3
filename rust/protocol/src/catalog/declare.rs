//! The macros that turn a documented struct into a tool.

/// Declares the tools of one category.
///
/// Each struct has a doc comment, which is the description that models read, and
/// `#[tool(name, title, place, effect, options...)]`. The options are methods of [`super::Spec`].
macro_rules! tools {
    (
        $category:literal;
        $(
            $(#[doc = $doc:literal])+
            #[tool($name:literal, $title:literal, $place:ident, $effect:ident $(, $option:ident($($argument:expr),*))*)]
            pub struct $tool:ident { $($fields:tt)* }
        )*
    ) => {
        $(
            $(#[doc = $doc])+
            #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
            pub struct $tool { $($fields)* }

            impl super::Tool for $tool {
                fn spec() -> &'static super::Spec {
                    static SPEC: super::Spec = super::Spec::new::<$tool>(
                        $category,
                        $name,
                        $title,
                        concat!($($doc),+),
                        super::Place::$place,
                        super::Effect::$effect,
                    )$(.$option($($argument),*))*;
                    &SPEC
                }
            }
        )*

        pub(super) const SPECS: &[fn() -> &'static super::Spec] = &[$(<$tool as super::Tool>::spec),*];

        /// Holds for a registry that can take every tool here, so a missing handler fails the build.
        pub trait Handlers {
            fn register_all(&mut self);
        }

        impl<R> Handlers for R
        where
            $(R: super::Register<$tool, super::place::$place>,)*
        {
            fn register_all(&mut self) {
                $(<R as super::Register<$tool, super::place::$place>>::register(self);)*
            }
        }
    };
}

/// Names the files that declare tools, in the order that `tools/list` gives them.
macro_rules! modules {
    ($($module:ident),+ $(,)?) => {
        $(pub mod $module;)+

        pub fn all() -> impl Iterator<Item = &'static Spec> {
            [$($module::SPECS),+].into_iter().flatten().map(|spec| spec())
        }

        /// Offers every tool to `registry`.
        pub fn register<R: $($module::Handlers +)+>(registry: &mut R) {
            $($module::Handlers::register_all(registry);)+
        }
    };
}

/// Declares a parameter whose value is one of a few names.
macro_rules! choice {
    ($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        $(#[$meta])*
        pub enum $name { $($variants)* }
    };
}
