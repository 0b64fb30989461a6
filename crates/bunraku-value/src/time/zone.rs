//! Time zones as Puppet knows them: offsets and abbreviations, with no rules for summer time.

use crate::{Error, Regexp, Result, bail};

/// Minutes east of Greenwich, and the names that mean them.
const NAMES: [(i32, &str); 31] = [
    (-720, "y idlw"),
    (-660, "x nt sst"),
    (-600, "w hst hast ahst"),
    (-540, "v akst hadt hdt yst"),
    (-480, "u pst akdt ydt pacific"),
    (-420, "t pdt mst mountain"),
    (-360, "s mdt cst central"),
    (-300, "r cdt est eastern"),
    (-240, "q edt ast clt atlantic"),
    (-180, "p adt art brt clst"),
    (-120, "o brst"),
    (-60, "n"),
    (0, "z ut utc gmt wet greenwich"),
    (60, "a cet met mez bst wat west"),
    (120, "b cest mest mesz eet sast cat"),
    (180, "c eest msk eat"),
    (210, "irst"),
    (240, "d msd"),
    (300, "e pkt"),
    (330, "ist"),
    (345, "npt"),
    (360, "f"),
    (420, "g ict wib"),
    (480, "h hkt sgt awst pht"),
    (540, "i jst kst"),
    (570, "acst"),
    (600, "k aest"),
    (630, "acdt"),
    (660, "l aedt"),
    (720, "m nzst nzt idle"),
    (780, "nzdt"),
];

const NOTATION: &str = concat!(
    r"\A(?i:(?:gmt|utc?)?[-+]\d+(?:[,.:]\d+(?::\d+)?)?",
    r"|[a-z.\s]+(?:standard|daylight)\s+time\b",
    r"|[a-z]+(?:\sdst)?\b)"
);

/// The length of the time zone that `text` starts with.
pub(super) fn length_at_start(text: &str) -> Option<usize> {
    Some(Regexp::new(NOTATION).ok()?.find_at(text, 0).ok()??.range().end)
}

/// Seconds east of Greenwich.
pub(super) fn utc_offset(timezone: &str) -> Result<i32> {
    let Some(length) = length_at_start(timezone) else { bail!("Illegal timezone '{timezone}'") };
    let zone = timezone[..length].to_ascii_lowercase();
    if let Some((prefix, digits)) = zone.split_once(['+', '-']) {
        let Some(seconds) = numeric_offset(digits).filter(|_| prefix != "ut") else {
            bail!("Illegal timezone '{timezone}'")
        };
        return Ok(if zone.contains('-') { -seconds } else { seconds });
    }
    let summer = zone.strip_suffix(" daylight time").or_else(|| zone.strip_suffix(" dst"));
    let name = summer.or_else(|| zone.strip_suffix(" standard time")).unwrap_or(&zone);
    match NAMES.iter().find(|(_, names)| names.split(' ').any(|known| known == name)) {
        Some((minutes, _)) => Ok(minutes * 60 + if summer.is_some() { 3600 } else { 0 }),
        None if ["africa", "america", "asia", "australia", "etc", "europe", "us"].contains(&name) => {
            bail!("Illegal timezone '{timezone}'")
        }
        // Ruby knows some rarer names, and `current` is the compiling host's zone.
        None => Err(Error::unsupported(format!("The timezone '{timezone}'; give an offset such as '+01:00'"))),
    }
}

/// Reads `5:30`, `5.5` or `0530`.
fn numeric_offset(text: &str) -> Option<i32> {
    let parts: Vec<&str> = if text.contains([',', '.']) {
        let hours: f64 = text.replace(',', ".").parse().ok()?;
        return Some((hours * 3600.0).round() as i32);
    } else if text.contains(':') {
        text.split(':').collect()
    } else {
        let hours_end = 2 - text.len() % 2;
        [0..hours_end, hours_end..hours_end + 2, hours_end + 2..hours_end + 4]
            .into_iter()
            .filter_map(|range| text.get(range))
            .collect()
    };
    parts.iter().zip([3600, 60, 1]).map(|(part, unit)| Some(i32::from(part.parse::<u16>().ok()?) * unit)).sum()
}
