//! Measured figures, their text form, and the lead that they add up to.

use std::fmt;
use std::str::FromStr;

use crate::Workload;

/// Our name among the contestants.
pub const OURS: &str = "dacapo";

/// Whether a contestant is another library, rather than ours or the plain-array limit.
pub(crate) fn is_peer(contestant: &str) -> bool {
    contestant != OURS && !contestant.starts_with("plain")
}

/// A figure for each workload and contestant. As text, it is one tab-separated line for each.
#[derive(Debug, Default, PartialEq)]
pub struct Figures(Vec<(String, String, f64)>);

/// How we did in one workload.
#[derive(Debug, PartialEq)]
pub struct Standing<'a> {
    /// The peer with the best figure.
    pub peer: &'a str,
    /// Its figure ÷ ours.
    pub lead: f64,
    /// Whether the lead, to the two decimals that are shown, reaches the workload's target.
    pub met: bool,
}

impl Figures {
    /// Notes a figure, unless the contestant has a better one for the workload.
    pub fn note(&mut self, workload: &str, contestant: &str, figure: f64) {
        match self.0.iter_mut().find(|row| row.0 == workload && row.1 == contestant) {
            Some(row) => row.2 = row.2.min(figure),
            None => self.0.push((workload.into(), contestant.into(), figure)),
        }
    }

    /// Each contestant of a workload, with its figure.
    pub fn of<'a>(&'a self, workload: &str) -> impl Iterator<Item = (&'a str, f64)> {
        let rows = self.0.iter().filter(move |row| row.0 == workload);
        rows.map(|row| (row.1.as_str(), row.2))
    }

    /// One contestant's figure.
    pub fn get(&self, workload: &str, contestant: &str) -> Option<f64> {
        self.of(workload).find(|row| row.0 == contestant).map(|row| row.1)
    }

    /// Our lead over the best peer, if both were measured.
    pub fn standing(&self, workload: &Workload) -> Option<Standing<'_>> {
        let (peer, theirs) = self
            .of(workload.name)
            .filter(|&(name, _)| is_peer(name) && workload.aside != Some(name))
            .min_by(|a, b| a.1.total_cmp(&b.1))?;
        let lead = theirs / self.get(workload.name, OURS)?;
        let met = (lead * 100.0).round() >= (workload.target * 100.0).round();
        Some(Standing { peer, lead, met })
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(workload, contestant, figure)| {
            writeln!(out, "{workload}\t{contestant}\t{}", (figure * 10.0).round() / 10.0)
        })
    }
}

impl FromStr for Figures {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut figures = Self::default();
        for (number, line) in (1..).zip(text.lines()) {
            let bad = || format!("line {number} is not a workload, a contestant and a positive figure: {line}");
            let [workload, contestant, figure] = line.split('\t').collect::<Vec<_>>()[..] else {
                return Err(bad());
            };
            let figure = figure.parse().ok().filter(|figure: &f64| figure.is_finite() && *figure > 0.0);
            figures.note(workload, contestant, figure.ok_or_else(bad)?);
        }
        Ok(figures)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::WORKLOADS;

    #[test]
    fn the_lead_is_over_the_best_method_of_the_best_peer_that_counts() {
        let workload = WORKLOADS.iter().find(|row| row.name == "iter_fragmented").unwrap();
        let mut figures = Figures::default();
        let rows = [(OURS, 10.0), ("hecs", 8.0), ("hecs", 30.0), ("bevy", 9.0), ("shipyard", 2.0), ("plain", 1.0)];
        for (contestant, figure) in rows {
            figures.note(workload.name, contestant, figure);
        }
        assert_eq!(figures.standing(workload), Some(Standing { peer: "hecs", lead: 0.8, met: false }));
        assert_eq!(figures.to_string().parse(), Ok(figures));
    }

    #[test]
    fn a_damaged_line_is_refused_by_number() {
        let error = "a\tb\t1\na\tb\tNaN\n".parse::<Figures>().unwrap_err();
        assert!(error.starts_with("line 2 "), "{error}");
    }
}
