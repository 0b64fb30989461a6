//! Fetches a long answer in pages. PuppetDB keeps no cursor, so each page is a query of its own, in a total order.

use crate::{Client, Error};
use bunraku_catalog::Data;

const MOST_ROWS: usize = 2_000_000;

/// How often to start again when the answer changes between two pages.
const ATTEMPTS: usize = 3;

/// The fields whose values tell an entity's rows apart.
fn key_of(entity: &str) -> Option<&'static [&'static str]> {
    Some(match entity {
        "nodes" | "inventory" | "factsets" | "catalogs" => &["certname"],
        "facts" => &["certname", "name"],
        "fact_contents" => &["certname", "path"],
        "resources" => &["certname", "type", "title"],
        _ => return None,
    })
}

fn clause(operator: &str, operand: impl Into<Data>) -> Data {
    Data::Array(vec![operator.into(), operand.into()])
}

fn operands<'d>(clause: &'d Data, operator: &str) -> Option<&'d [Data]> {
    let (first, rest) = clause.as_array()?.split_first()?;
    (first.as_str() == Some(operator)).then_some(rest)
}

fn aggregates(clause: &Data) -> bool {
    let Some([columns, rest @ ..]) = operands(clause, "extract") else { return false };
    columns.as_array().unwrap_or_default().iter().any(|column| column.as_array().is_some())
        || rest.iter().any(|part| operands(part, "group_by").is_some())
}

/// The query, with its entity's key after its own order. `None` if it pages or aggregates, or the key is not known.
fn in_total_order(ast: &Data) -> Option<Vec<Data>> {
    let (entity, clauses) = operands(ast, "from")?.split_first()?;
    let key = key_of(entity.as_str()?)?;
    let (mut query, mut order) = (vec!["from".into(), entity.clone()], Vec::new());
    for part in clauses {
        if aggregates(part) || operands(part, "limit").or(operands(part, "offset")).is_some() {
            return None;
        }
        match operands(part, "order_by") {
            Some(own) => order = own.first()?.as_array()?.to_vec(),
            None => query.push(part.clone()),
        }
    }
    for field in key {
        if !order.iter().any(|by| by.strings().next() == Some(field)) {
            order.push((*field).into());
        }
    }
    query.push(clause("order_by", order));
    Some(query)
}

impl Client {
    /// The rows that answer a string of PQL or an array of the AST.
    pub fn rows(&self, query: Data) -> Result<Vec<Data>, Error> {
        let ordered = bunraku_query::ast_of(query.clone()).ok().and_then(|ast| in_total_order(&ast));
        let Some(ordered) = ordered else { return self.send(query, None) };
        if query.as_array() != Some(&ordered) {
            // PuppetDB gets to judge the query as it was written, and a short answer keeps the order that Puppet sees.
            let rows = self.send(query, Some(self.page_size))?;
            if rows.len() < self.page_size as usize {
                return Ok(rows);
            }
        }
        let steady = (0..ATTEMPTS).find_map(|_| self.in_pages(&ordered).transpose());
        steady.unwrap_or_else(|| Err(Error::Unanswered("PuppetDB's answer keeps changing between pages".to_owned())))
    }

    /// Each page starts with the last row of the one before. If it does not, rows have shifted, and this gives `None`.
    fn in_pages(&self, query: &[Data]) -> Result<Option<Vec<Data>>, Error> {
        let mut rows = Vec::new();
        while rows.len() <= MOST_ROWS {
            let overlap = rows.pop();
            let paging = [clause("limit", i64::from(self.page_size)), clause("offset", rows.len() as i64)];
            let page = self.send([query, &paging].concat().into(), None)?;
            if overlap.is_some() && page.first() != overlap.as_ref() {
                return Ok(None);
            }
            let is_last = page.len() < self.page_size as usize;
            rows.extend(page);
            if is_last {
                return Ok(Some(rows));
            }
        }
        Err(Error::Unanswered(format!("PuppetDB gave more than {MOST_ROWS} rows")))
    }
}
