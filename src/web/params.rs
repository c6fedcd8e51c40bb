//! The fields of a request, from its address and its form.

use std::str::FromStr;

use super::answer::Fault;

#[derive(Clone, Debug, Default)]
pub struct Params(Vec<(String, String)>);

/// One request, once its key has been taken off.
pub struct Visit<'r> {
    /// The rest of the path, without a slash in front.
    pub page: &'r str,
    pub is_post: bool,
    pub params: Params,
    /// Where the browser found the site, such as `http://localhost:7420`.
    pub origin: String,
}

impl Params {
    pub fn read(query: &str, body: &[u8]) -> Self {
        Self([query.as_bytes(), body].into_iter().flat_map(|text| form_urlencoded::parse(text).into_owned()).collect())
    }

    /// Every value of a field, trimmed. An empty one counts as none.
    pub fn all<'p>(&'p self, name: &str) -> impl Iterator<Item = &'p str> {
        self.0
            .iter()
            .filter(move |(own, _)| own == name)
            .map(|(_, value)| value.trim())
            .filter(|value| !value.is_empty())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    /// `what` is what a person calls it.
    pub fn needed(&self, name: &str, what: &str) -> Result<&str, Fault> {
        self.get(name).ok_or_else(|| Fault::refusal(format!("fill in {what}")))
    }

    pub fn number<N: FromStr>(&self, name: &str) -> Result<Option<N>, Fault> {
        let read = |text: &str| {
            let number = text.parse().ok().or_else(|| crate::text::read_whole(text)?.to_string().parse().ok());
            number.ok_or_else(|| {
                Fault::refusal(format!("{} is not a whole number that fits here", crate::text::clip(text, 30)))
            })
        };
        // A phone's keypad has no minus, so a sign can come from a field of its own.
        let sign = if self.text(&format!("sign.{name}")) == "-" { "-" } else { "" };
        self.get(name).map(|text| read(&format!("{sign}{text}"))).transpose()
    }

    /// The fields whose names start with a prefix, without it.
    pub fn under<'p>(&'p self, prefix: &'p str) -> impl Iterator<Item = (&'p str, &'p str)> {
        let fields = self.0.iter().filter_map(move |(name, value)| Some((name.strip_prefix(prefix)?, value.trim())));
        fields.filter(|(_, value)| !value.is_empty())
    }

    /// A field of `NAME=VALUE` pairs, with a semicolon or a line break between them.
    pub fn pairs(&self, name: &str) -> Result<Vec<(String, String)>, Fault> {
        let pair = |part: &str| match part.split_once('=') {
            Some((name, value)) => Ok((name.trim().to_owned(), value.trim().to_owned())),
            None => {
                Err(Fault::refusal(format!("{} has to be a name, then =, then a value", crate::text::clip(part, 30))))
            }
        };
        self.text(name).split([';', '\n']).map(str::trim).filter(|part| !part.is_empty()).map(pair).collect()
    }

    /// The fields that have a value, but for some.
    pub fn without(&self, names: &[&str]) -> Vec<(String, String)> {
        self.0.iter().filter(|(name, value)| !names.contains(&&**name) && !value.is_empty()).cloned().collect()
    }
}

/// A page's address with some fields.
pub fn address<'f>(page: &str, fields: impl IntoIterator<Item = &'f (String, String)>) -> String {
    form_urlencoded::Serializer::for_suffix(format!("{page}?"), page.len() + 1).extend_pairs(fields).finish()
}
