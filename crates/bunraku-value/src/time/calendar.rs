//! The Gregorian calendar, extended in both directions. Days count from 1970-01-01.

pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub(super) const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// The first day of a month, which counts from 1.
pub(super) fn first_day(year: i128, month: i128) -> i128 {
    // With years that begin in March, the leap day comes last.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 - 719_468
}

pub(super) fn year_of(day: i128) -> i128 {
    let estimate = 1970 + (day * 400).div_euclid(146_097);
    (estimate..=estimate + 1).rfind(|&year| first_day(year, 1) <= day).unwrap_or(estimate - 1)
}

/// The month that holds `day`, which lies in `year`.
pub(super) fn month_of(day: i128, year: i128) -> i128 {
    (2..=12).rfind(|&month| first_day(year, month) <= day).unwrap_or(1)
}

/// Sunday is 0.
pub(super) fn weekday_of(day: i128) -> i128 {
    (day + 4).rem_euclid(7)
}

/// The year and the week by ISO 8601, where a week belongs to the year of its Thursday.
pub(super) fn iso_week_of(day: i128) -> (i128, i128) {
    let thursday = day - (weekday_of(day) + 6) % 7 + 3;
    let year = year_of(thursday);
    (year, (thursday - first_day(year, 1)) / 7 + 1)
}

/// The directives that stand for several others, in both `strftime` and `strptime`.
pub(super) fn shorthand(directive: char) -> Option<&'static str> {
    Some(match directive {
        'c' => "%a %b %e %H:%M:%S %Y",
        'D' | 'x' => "%m/%d/%y",
        'F' => "%Y-%m-%d",
        'T' | 'X' => "%H:%M:%S",
        'R' => "%H:%M",
        'r' => "%I:%M:%S %p",
        'v' => "%e-%^b-%4Y",
        _ => return None,
    })
}

/// Drops the `E` or `O` that asks for a locale's own notation, where Ruby allows and ignores it.
pub(super) fn skip_locale_modifier(directive: &str) -> &str {
    let after = |modifier, allowed: &str| {
        directive.strip_prefix(modifier).filter(|rest: &&str| rest.starts_with(|c| allowed.contains(c)))
    };
    after('E', "cCxXyY").or_else(|| after('O', "deHkIlmMSuUVwWy")).unwrap_or(directive)
}
