//! Follows an expression's value, or a signal's emissions, through a step.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;
use godot_mcp_protocol::reply::{Budget, Reply};
use godot_mcp_protocol::{Json, Result, json};

use super::expression::Expression;
use super::{World, clock};
use crate::engine::Subscription;

/// How many changes or emissions a reply shows.
const SHOWN: usize = 16;
/// How many are kept. Beyond that only the latest is, with the count and the extremes.
const KEPT: usize = 10_000;

pub struct Watch {
    pub expression: Expression,
    /// The game's tick at which the step began.
    start: u64,
    series: Rc<RefCell<Series>>,
    signal: Option<Subscription>,
    failure: Option<String>,
}

#[derive(Default)]
struct Series {
    /// Each new value, or each emission's arguments, with its tick in the step.
    points: Vec<(u64, Json)>,
    count: usize,
    range: Option<(f64, f64)>,
}

impl Series {
    fn push(&mut self, tick: u64, value: Json) {
        if let Some(number) = value.as_f64() {
            let (least, most) = self.range.unwrap_or((number, number));
            self.range = Some((least.min(number), most.max(number)));
        }
        self.count += 1;
        self.points.truncate(KEPT - 1);
        self.points.push((tick, value));
    }

    /// Evenly spread, with the first and the last.
    fn shown(&self, budget: Budget) -> Vec<Json> {
        let (all, shown) = (self.points.len(), self.points.len().min(SHOWN));
        budget.take((0..shown).map(|n| json!(self.points[n * (all - 1) / (shown - 1).max(1)])))
    }
}

impl Watch {
    pub fn new(text: &str) -> Result<Self> {
        let (expression, start) = (Expression::parse(text)?, clock::frame());
        Ok(Self { expression, start, series: Rc::default(), signal: None, failure: None })
    }

    pub fn sample(&mut self) {
        if self.signal.is_some() {
            return;
        }
        let value = self.expression.evaluate();
        self.failure = value.as_ref().err().map(|error| error.message.clone());
        let value = value.unwrap_or_default();
        if let Ok(signal) = value.try_to::<Signal>()
            && let Some(source) = signal.object()
        {
            self.series = Rc::default();
            let (series, start) = (self.series.clone(), self.start);
            let record = move |arguments: &[&Variant]| {
                let codec = World::game().codec();
                let arguments = arguments.iter().map(|argument| codec.brief(argument)).collect();
                series.borrow_mut().push(clock::frame() - start, arguments);
            };
            self.signal = Some(Subscription::new(&source, &signal.name().to_string(), record));
            return;
        }
        let (value, mut series) = (World::game().codec().brief(&value), self.series.borrow_mut());
        if series.points.last().is_none_or(|(_, last)| *last != value) {
            series.push(clock::frame() - self.start, value);
        }
    }

    pub fn summary(&self, budget: Budget) -> Json {
        let series = self.series.borrow();
        if self.signal.is_some() {
            return json!({"count": series.count}).with("emitted", series.shown(budget));
        }
        let summary = json!({"value": series.points.last().map(|(_, value)| value)})
            .with("error", self.failure.clone());
        if series.count <= 1 {
            return summary;
        }
        let shown = series.shown(budget);
        summary
            .with("min", series.range.map(|range| range.0))
            .with("max", series.range.map(|range| range.1))
            .with("changes", (shown.len() < series.count).then_some(series.count - 1))
            .with("samples", shown)
    }
}
