//! Reads enums, flags and layers, by name or by number.

use super::mismatch;
use crate::value::spelling::{describe, integer, same_name};
use crate::value::{Member, Type, Value};
use crate::{Code, Error, Json, Result};

pub(super) fn enumeration(json: &Json, members: &[Member]) -> Result<Value> {
    let by_number = || members.iter().find(|member| Some(member.value) == integer(json));
    let member = by_name(json, members).or_else(by_number);
    member.map(|member| Value::Int(member.value)).ok_or_else(|| outside(json, members))
}

pub(super) fn choice(json: &Json, choices: &[String]) -> Result<Value> {
    let text = json.as_str().ok_or_else(|| mismatch(json, &Type::String))?;
    if text.is_empty() {
        return Ok(Value::String(String::new()));
    }
    let exact = choices.iter().find(|choice| *choice == text);
    match exact.or_else(|| choices.iter().find(|choice| same_name(choice, text))) {
        Some(choice) => Ok(Value::String(choice.clone())),
        None => Err(not_a_choice(json, choices.iter().cloned())),
    }
}

pub(super) fn flags(json: &Json, members: &[Member]) -> Result<Value> {
    let known = members.iter().fold(0, |all, member| all | member.value);
    combine(json, |item| {
        let by_number = || integer(item).filter(|bits| bits & !known == 0);
        by_name(item, members)
            .map(|m| m.value)
            .or_else(by_number)
            .ok_or_else(|| outside(item, members))
    })
}

pub(super) fn layers(json: &Json, members: &[Member]) -> Result<Value> {
    if let Some(mask) = integer(json) {
        let mask = u32::try_from(mask).map_err(|_| mismatch(json, &Type::Layers(Vec::new())))?;
        return Ok(Value::Int(mask.into()));
    }
    combine(json, |item| {
        let by_number = || integer(item).filter(|n| (1..=32).contains(n)).map(|n| 1 << (n - 1));
        by_name(item, members).map(|member| member.value).or_else(by_number).ok_or_else(|| {
            let names: String =
                members.iter().map(|member| format!(", '{}'", member.name)).collect();
            Error::new(Code::InvalidValue, format!("There is no layer {}.", describe(item)))
                .hint(format!("Send a bit mask, or a list of layers: 1 to 32{names}."))
        })
    })
}

/// ORs together a list, or text such as `Fill|Expand`, or one item.
fn combine(json: &Json, bits: impl Fn(&Json) -> Result<i64>) -> Result<Value> {
    let items = match json {
        Json::Array(items) => items.clone(),
        Json::String(text) => text.split(['|', ',']).map(|name| name.trim().into()).collect(),
        other => vec![other.clone()],
    };
    items.iter().try_fold(0, |all, item| Ok(all | bits(item)?)).map(Value::Int)
}

/// Takes `Always`, `PROCESS_MODE_ALWAYS` and `Node.PROCESS_MODE_ALWAYS` alike.
fn by_name<'a>(json: &Json, members: &'a [Member]) -> Option<&'a Member> {
    let text = json.as_str().filter(|_| integer(json).is_none())?;
    let find = |name: &str| members.iter().find(|member| same_name(&member.name, name));
    find(text).or_else(|| find(text.rsplit_once('.')?.1))
}

fn outside(json: &Json, members: &[Member]) -> Error {
    let offered = members.iter().filter(|member| !member.is_alias);
    not_a_choice(json, offered.map(|member| format!("{} ({})", member.name, member.value)))
}

fn not_a_choice(json: &Json, choices: impl Iterator<Item = String>) -> Error {
    let choices: Vec<String> = choices.take(60).collect();
    Error::new(Code::InvalidValue, format!("{} is not one of its values.", describe(json)))
        .hint(format!("Choose from: {}.", choices.join(", ")))
}
