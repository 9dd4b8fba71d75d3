//! Rows for the server alone, with no editor.

use anyhow::{Result, ensure};
use godot_mcp_e2e::usage::usage;
use godot_mcp_e2e::{Client, json};

use super::row::{beside, sample, timed};
use super::session::{Bench, Side};
use super::table::{PEER, Row, Table};

pub fn rows(bench: &Bench, table: &mut Table) {
    let both = |read| beside(Side::Peer, |side| starts(bench, side, read));
    table.add(Row::new("Server start to `tools/list`", PEER, 20.0), || both(|_, time| Ok(time)));
    table.add(Row::new("Server memory", PEER, 5.0).unit("MB"), || {
        both(|pid, _| Ok(usage(pid)?.resident_megabytes))
    });
}

/// Starts the server again and again. `read` gets its process and its time to list the tools.
fn starts(bench: &Bench, side: Side, read: fn(u32, f64) -> Result<f64>) -> Result<Vec<f64>> {
    let sandbox = bench.sandbox(side)?;
    let known = if side == Side::Peer { "godot_node_read" } else { "get_node_properties" };
    sample(20, |_| {
        let server = bench.server(side, &sandbox)?;
        let ((listed, client), time) = timed(|| {
            let client = Client::start(server, "bench")?;
            Ok((client.request("tools/list", json!({}))?, client))
        })?;
        let mut tools = listed["tools"].as_array().into_iter().flatten();
        ensure!(tools.any(|tool| tool["name"] == known), "{known} was not listed.");
        read(client.pid(), time)
    })
}
