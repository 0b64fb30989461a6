//! Hints for misspelt names.

/// "Did you mean ...?", if one of the candidates is close.
pub fn near_name(name: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let last_segment = name.rsplit("::").next().unwrap_or(name);
    let tolerance = (last_segment.chars().count() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(name, candidate.as_ref()), candidate.as_ref().to_owned()))
        .filter(|(distance, _)| (1..=tolerance).contains(distance))
        .min()
        .map(|(_, nearest)| format!("Did you mean '{nearest}'?"))
}
