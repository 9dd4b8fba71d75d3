//! The web addresses of assets. Nothing in here uses the network.

use percent_encoding::percent_decode_str;
use tungstenite::http::Uri;

#[derive(Debug)]
pub struct Url {
    /// Scheme and host, as the engine takes them.
    pub host: String,
    pub port: u16,
    pub target: String,
}

impl Url {
    pub fn parse(url: &str) -> Option<Self> {
        let uri: Uri = url.trim().replace(' ', "%20").parse().ok()?;
        let scheme = uri.scheme_str()?.to_lowercase();
        let usual_port =
            [("https", 443), ("http", 80)].into_iter().find(|usual| usual.0 == scheme)?.1;
        let authority = uri.authority().filter(|authority| !authority.as_str().contains('@'))?;
        Some(Self {
            host: format!("{scheme}://{}", authority.host().to_lowercase()),
            port: match authority.as_str().strip_prefix(authority.host())? {
                "" | ":" => usual_port,
                _ => authority.port_u16()?,
            },
            target: uri
                .query()
                .map_or(uri.path().into(), |query| format!("{}?{query}", uri.path())),
        })
    }

    /// Whether its scheme, host and port are those of one of `origins`, a list with commas.
    pub fn is_among(&self, origins: &str) -> bool {
        let mut origins = origins.split(',').filter_map(Self::parse);
        origins.any(|origin| (&origin.host, origin.port) == (&self.host, self.port))
    }

    /// The end of the path, and that of a query such as `?file=a.zip`.
    pub fn file_names(&self) -> [String; 2] {
        let (path, query) = self.target.split_once('?').unwrap_or((&self.target, ""));
        [path, query]
            .map(|part| unescaped(part).rsplit(['/', '\\', '=']).next().unwrap_or_default().into())
    }
}

/// A path with its `%20` and the like decoded. A plus sign stays one.
pub fn unescaped(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into()
}

#[cfg(test)]
mod tests {
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const ORIGINS: &str = "https://a.test, http://b.test:81";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn only_a_listed_origin_passes(
            url in r"(https|HTTPS|http|ftp)://(a\.test|A\.TEST|b\.test|c\.test|[@:./?#\\ ]|:81|:443|:99999|%2F|\r\n){1,4}"
        ) {
            let lower = url.trim().to_lowercase();
            let origin = lower.match_indices(['/', '?', '#']).nth(2).map_or(&*lower, |(end, _)| &lower[..end]);
            let spellings = ["https://a.test", "https://a.test:", "https://a.test:443", "http://b.test:81"];
            if let Some(parsed) = Url::parse(&url).filter(|url| url.is_among(ORIGINS)) {
                prop_assert!(spellings.contains(&origin));
                prop_assert!(parsed.target.starts_with('/') && !parsed.target.contains(['\r', '\n', ' ']));
            } else {
                prop_assert!(!spellings.contains(&&*lower));
            }
        }

        #[test]
        fn a_file_name_is_what_was_escaped_and_never_a_path(name in r"[a-z é+%&./\\]{1,12}") {
            let escaped = utf8_percent_encode(&name, NON_ALPHANUMERIC);
            let url = Url::parse(&format!("https://a.test/d/{escaped}?file={escaped}")).unwrap();
            let last = name.rsplit(['/', '\\']).next().unwrap();
            prop_assert_eq!(url.file_names(), [last, last]);
        }
    }
}
