//! Matches the names of a user's columns or properties to the fields that a reader knows.
//!
//! Names are compared without letter case, spaces and punctuation. Each name is one of three kinds:
//!
//! | Kind | Example | Outcome |
//! |---|---|---|
//! | A field's name or a synonym | `DepartureTime` | Read as that field |
//! | Similar: a typo, or the name with a unit or qualifier | `strat`, `delay_min` | Refused, unless the field is given too |
//! | Anything else | `fid`, `notes` | Ignored |

/// Words in a name that leave it clear which field is meant, but unclear how to read its values.
const QUALIFIERS: &str = "n no nr num number of total mean avg id name code zone index per \
    s sec secs second seconds min mins minute minutes h hr hour hours m cm mm ft ms mps kmh kph mph";

/// Common column names that are one letter from a field's name by chance.
const ORDINARY_WORDS: &str = "date gate late side wide rule seed relay store storm flood county \
    court desc dist test west edit tile stat eid rid game same slow door";

/// The shortest name whose typos are recognised. Shorter ones are one letter from too many words.
const MIN_TYPO_LENGTH: usize = 3;

/// A field of a table or a feature. Lists of names are in lower case, with spaces between names
/// and no punctuation inside them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    name: &'static str,
    synonyms: &'static str,
    similar: &'static str,
}

impl Field {
    /// A field with its documented name and the other names that it is read from.
    pub const fn new(name: &'static str, synonyms: &'static str) -> Self {
        Self { name, synonyms, similar: "" }
    }

    /// Adds names that suggest this field but are too vague to be read as it.
    pub const fn suggested_by(self, similar: &'static str) -> Self {
        Self { similar, ..self }
    }

    /// Its documented name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Whether `written` is its name or a synonym.
    pub fn is_called(&self, written: &str) -> bool {
        let written = words(written).concat();
        self.spellings().any(|it| it == written)
    }

    /// Whether `written` is its name, a synonym, or similar to one of them.
    pub fn is_suggested_by(&self, written: &str) -> bool {
        let words = words(written);
        let whole = words.concat();
        let bare: String = words.into_iter().filter(|it| !is_listed(QUALIFIERS, it)).collect();
        let is_typo_of = |known: &str| {
            known.len() >= MIN_TYPO_LENGTH
                && known.len().abs_diff(whole.len()) <= 1
                && strsim::osa_distance(known, &whole) == 1
                && !is_listed(ORDINARY_WORDS, &whole)
        };
        is_listed(self.similar, &whole)
            || self.spellings().any(|it| it == whole || it == bare || is_typo_of(&it))
    }

    fn spellings(&self) -> impl Iterator<Item = String> {
        let synonyms = self.synonyms.split_whitespace().map(str::to_owned);
        std::iter::once(words(self.name).concat()).chain(synonyms)
    }
}

/// For each of `fields`, the index of the name in `written` that it is read from.
///
/// Fails if two names mean one field and `agree` says that their values differ, or if a name is
/// only similar to a field that is not given. `noun` is what the message calls a name.
pub fn match_fields(
    fields: &[Field],
    written: &[&str],
    noun: &str,
    agree: impl Fn(usize, usize) -> bool,
) -> Result<Vec<Option<usize>>, String> {
    let (mut found, mut unknown) = (vec![None::<usize>; fields.len()], Vec::new());
    for (index, name) in written.iter().enumerate() {
        let Some(field) = fields.iter().position(|field| field.is_called(name)) else {
            unknown.push(name);
            continue;
        };
        let first = *found[field].get_or_insert(index);
        if first != index && !agree(first, index) {
            return Err(format!(
                "the {noun} {:?} and the {noun} {name:?} both mean {:?}; remove or rename one",
                written[first], fields[field].name
            ));
        }
    }
    for name in unknown {
        let mut missing = fields.iter().zip(&found).filter(|(_, index)| index.is_none());
        if let Some((field, _)) = missing.find(|(field, _)| field.is_suggested_by(name)) {
            return Err(format!(
                "the {noun} {name:?} is not read; did you mean {:?}? If not, rename or remove it",
                field.name
            ));
        }
    }
    Ok(found)
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

/// The words of a name, in lower case. A capital after a small letter begins a word.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_small) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((after_small && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        after_small = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIELDS: [Field; 2] =
        [Field::new("start", "departuretime").suggested_by("period"), Field::new("rate", "")];

    fn matched(written: &[&str]) -> Result<Vec<Option<usize>>, String> {
        match_fields(&FIELDS, written, "column", |_, _| false)
    }

    #[test]
    fn a_synonym_is_read_in_any_style_and_foreign_names_are_ignored() {
        for name in ["START", "departure_time", "DepartureTime", " Departure time "] {
            let written = ["id", "fid", "date", "notes", "start_lon", "travel time", "", name];
            assert_eq!(matched(&written), Ok(vec![Some(7), None]), "{name}");
        }
    }

    #[test]
    fn a_similar_name_is_refused_unless_its_field_is_given() {
        for name in ["strat", "starts", "stert", "sart", "departure_tme", "startHour", "Period"] {
            let refusal = matched(&[name]).unwrap_err();
            assert!(refusal.contains(&format!("{name:?} is not read; did you mean \"start\"")));
            assert_eq!(matched(&[name, "start"]), Ok(vec![Some(1), None]));
        }
        assert!(matched(&["rate_per_min"]).unwrap_err().contains("did you mean \"rate\""));
    }

    #[test]
    fn two_names_for_one_field_must_agree() {
        let written = ["start", "departure time"];
        assert!(matched(&written).unwrap_err().contains("both mean \"start\""));
        assert_eq!(match_fields(&FIELDS, &written, "", |_, _| true), Ok(vec![Some(0), None]));
    }
}
