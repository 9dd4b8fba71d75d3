//! Reads vectors, colours, rectangles and transforms.

use super::{Decoder, example, mismatch};
use crate::value::math::Part;
use crate::value::spelling::number;
use crate::value::{Shape, Type, Value};
use crate::{Code, Error, Json, Result};

/// Whether a constructor of one shape can stand for another, as `Vector2i` for `Vector2`.
pub(super) fn converts(given: Shape, wanted: Shape) -> bool {
    given.name().trim_end_matches('i') == wanted.name().trim_end_matches('i')
}

impl Decoder {
    pub(super) fn math(self, json: &Json, shape: Shape, current: &Value) -> Result<Value> {
        let wrong = || mismatch(json, &Type::Math(shape));
        let mut numbers = match current {
            Value::Math(held, numbers) if *held == shape => numbers.clone(),
            _ => shape.initial(),
        };
        match json {
            Json::Object(fields) if !fields.is_empty() => {
                // Resource tools add a colour's `html` beside its channels.
                let is_echo =
                    |name: &str| shape == Shape::Color && name == "html" && fields.len() > 1;
                for (name, value) in fields.iter().filter(|(name, _)| !is_echo(name)) {
                    let part = shape.part(name).ok_or_else(|| {
                        Error::new(
                            Code::InvalidValue,
                            format!("{} has no '{name:.40}'.", shape.name()),
                        )
                        .hint(example(&Type::Math(shape)))
                    })?;
                    self.fill(&mut numbers, part, value)?;
                }
            }
            Json::Array(items) => match items.iter().map(number).collect() {
                Some(listed) => numbers = from_list(shape, listed).ok_or_else(wrong)?,
                None if items.len() == shape.arguments().len() => {
                    for (part, item) in shape.arguments().iter().zip(items) {
                        self.fill(&mut numbers, *part, item)?;
                    }
                }
                None => return Err(wrong()),
            },
            Json::String(text) => numbers = self.spelled(shape, text.trim()).ok_or_else(wrong)?,
            _ => return Err(wrong()),
        }
        check_range(shape, &numbers)?;
        Ok(Value::Math(shape, numbers))
    }

    fn fill(self, numbers: &mut [f64], (name, start, inner): Part, json: &Json) -> Result<()> {
        let Some(inner) = inner else {
            numbers[start] =
                number(json).ok_or_else(|| mismatch(json, &Type::Float).within(name))?;
            return Ok(());
        };
        let slot = &mut numbers[start..start + inner.size()];
        let decoded = self.decode(json, &Type::Math(inner), &Value::Math(inner, slot.to_vec()));
        if let Value::Math(_, decoded) = decoded.map_err(|error| error.within(name))? {
            slot.copy_from_slice(&decoded);
        }
        Ok(())
    }

    /// Text that is no constructor: `1, 2`, one number for all parts, a constant, or a colour.
    fn spelled(self, shape: Shape, text: &str) -> Option<Vec<f64>> {
        let constant = text.split_once('.').filter(|(class, _)| *class == shape.name());
        if shape == Shape::Color && !text.contains(',') {
            let name = constant.map_or(text, |(_, name)| name);
            return hex_color(text).or_else(|| (self.lookups.named_color)(name).map(Vec::from));
        }
        match constant {
            Some((_, "ZERO" | "IDENTITY")) => return Some(shape.initial()),
            Some((_, "ONE")) if shape.is_vector() => return Some(vec![1.0; shape.size()]),
            _ => {}
        }
        let listed: Vec<f64> =
            text.split(',').map(|n| n.trim().parse().ok()).collect::<Option<_>>()?;
        match listed[..] {
            [all] if shape.is_vector() => Some(vec![all; shape.size()]),
            _ => from_list(shape, listed),
        }
    }
}

fn from_list(shape: Shape, mut numbers: Vec<f64>) -> Option<Vec<f64>> {
    if shape == Shape::Color && numbers.len() == 3 {
        numbers.push(1.0);
    }
    (numbers.len() == shape.size()).then(|| {
        shape.swap_text_order(&mut numbers);
        numbers
    })
}

fn hex_color(text: &str) -> Option<Vec<f64>> {
    let digits = text.strip_prefix('#').unwrap_or(text).chars().map(|digit| digit.to_digit(16));
    let digits: Vec<u32> = digits.collect::<Option<_>>()?;
    let channels: Vec<u32> = match digits.len() {
        3 | 4 => digits.iter().map(|digit| digit * 17).collect(),
        6 | 8 => digits.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect(),
        _ => return None,
    };
    from_list(Shape::Color, channels.into_iter().map(|c| f64::from(c) / 255.0).collect())
}

fn check_range(shape: Shape, numbers: &[f64]) -> Result<()> {
    let (fits, wanted): (fn(f64) -> bool, _) = if shape.is_integer() {
        (|n| f64::from(n as i32) == n, "whole 32-bit numbers")
    } else {
        (|n| !n.is_finite() || (n as f32).is_finite(), "32-bit floats")
    };
    match numbers.iter().find(|number| !fits(**number)) {
        Some(number) => {
            let message = format!("{} holds {wanted}, not {number:?}.", shape.name());
            Err(Error::new(Code::InvalidValue, message).hint(format!("Send {wanted}.")))
        }
        None => Ok(()),
    }
}
