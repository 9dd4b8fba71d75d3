//! Holds the game to one assertion of a playtest.

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use godot::prelude::*;
use godot_mcp_protocol::playtest::{Assertion, Cause, Failure};
use godot_mcp_protocol::{Error, Json, Result};

use crate::engine::Subscription;
use crate::game::World;
use crate::game::expression::Expression;

pub struct Check<'a> {
    index: usize,
    assertion: &'a Assertion,
    frames: RangeInclusive<u64>,
    expression: Result<Expression>,
    /// How often it has fired, if it names a signal.
    emissions: Option<(Rc<Cell<i64>>, Subscription)>,
}

impl<'a> Check<'a> {
    pub fn new(index: usize, assertion: &'a Assertion, last_frame: u64) -> Self {
        let expression = Expression::parse(&assertion.expect);
        // A call might change the game, so it is not made before its time.
        let plain = expression.as_ref().ok().filter(|_| !assertion.expect.ends_with(')'));
        let emissions = plain.and_then(|expression| {
            let signal = expression.evaluate().ok()?.try_to::<Signal>().ok()?;
            let count = Rc::new(Cell::new(0));
            let counted = count.clone();
            let name = signal.name().to_string();
            let hear = move |_: &[&Variant]| counted.set(counted.get() + 1);
            Some((count, Subscription::new(&signal.object()?, &name, hear)))
        });
        Self { index, assertion, frames: assertion.frames(last_frame), expression, emissions }
    }

    /// `None` while it is still open, and then its failure if it has one.
    pub fn settle(&self, frame: u64) -> Option<Option<Failure>> {
        if frame < *self.frames.start() {
            return None;
        }
        let value = self.value();
        let holds = |value: &Variant| match self.assertion.equals {
            Some(_) => self.assertion.is_met_by(&World::game().codec().whole(value)),
            None => value.booleanize(),
        };
        let (is_last, always) = (frame >= *self.frames.end(), self.assertion.always);
        if value.as_ref().is_ok_and(holds) {
            return (is_last || !always).then_some(None);
        }
        (is_last || always).then(|| {
            let (message, values) = match value {
                Ok(value) => {
                    (format!("'{}' is not as expected.", self.assertion.expect), self.sides(&value))
                }
                Err(error) => (error.message, None),
            };
            let (assertion, subject) = (Some(self.index), self.index.to_string());
            Some(Failure { values, assertion, subject, ..Failure::new(Cause::Assertion, message) })
        })
    }

    fn value(&self) -> Result<Variant> {
        if let Some((count, _)) = &self.emissions {
            return Ok(count.get().to_variant());
        }
        let value = match &self.expression {
            Ok(expression) => expression.evaluate()?,
            // A lambda may name members of a later scene.
            Err(_) => Expression::parse(&self.assertion.expect)?.evaluate()?,
        };
        if matches!(value.get_type(), VariantType::SIGNAL | VariantType::CALLABLE) {
            let text = &self.assertion.expect;
            let message =
                format!("'{text}' is a function, or a signal that was absent at frame 0.");
            return Err(Error::argument(message));
        }
        Ok(value)
    }

    /// Expected and actual. Of a comparison, its left side says more than `false` does, and
    /// of several with `and`, that of the first to fail.
    fn sides(&self, value: &Variant) -> Option<(Json, Json)> {
        let (codec, text) = (World::game().codec(), &self.assertion.expect);
        let evaluate = |text: &str| Expression::parse(text).and_then(|it| it.evaluate()).ok();
        let compared = || {
            let is_simple =
                ![" or ", "not ", "&&", "||", "func(", " if "].iter().any(|o| text.contains(o));
            let mut parts = text.split(" and ").filter(|_| is_simple);
            let part = parts.find(|part| evaluate(part).is_none_or(|it| !it.booleanize()))?;
            let operators = [" == ", " != ", " >= ", " <= ", " > ", " < "];
            let at = operators.iter().filter_map(|operator| part.find(operator)).min()?;
            let (left, rest) = part.split_at(at);
            let expected = if part == text { rest } else { part };
            Some((expected.trim().into(), codec.brief(&evaluate(left)?)))
        };
        match &self.assertion.equals {
            Some(expected) => Some((expected.clone(), codec.brief(value))),
            None => compared().or_else(|| Some((true.into(), codec.brief(value)))),
        }
    }
}
