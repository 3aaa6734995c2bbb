//! From the bytes that an editor saved to the text that a parser takes.

/// Decodes text and makes its line breaks `\n`. An error completes a sentence about the file,
/// and `is_not` is how it says that the file is of another kind.
pub fn decode(bytes: &[u8], is_not: &str) -> Result<String, String> {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, rest @ ..] => utf32(rest, u32::from_le_bytes)?,
        [0, 0, 0xfe, 0xff, rest @ ..] => utf32(rest, u32::from_be_bytes)?,
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [b' '..=b'~', 0, b' '..=b'~', 0, ..] | [0, b' '..=b'~', 0, b' '..=b'~', ..] => {
            return Err("looks like UTF-16 without a byte-order mark; save it as UTF-8".to_owned());
        }
        // A comment in Latin-1 does no harm, and anywhere else the parser objects.
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match text.bytes().position(|byte| byte < b' ' && !byte.is_ascii_whitespace()) {
        None => Ok(text),
        Some(at) => Err(format!(
            "{is_not}: it has the control character {:#04x} on line {}",
            text.as_bytes()[at],
            text[..at].matches('\n').count() + 1
        )),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (units, rest) = bytes.as_chunks();
    let text = char::decode_utf16(units.iter().copied().map(unit)).collect::<Result<_, _>>();
    text.ok().filter(|_| rest.is_empty()).ok_or_else(|| broken("UTF-16"))
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String, String> {
    let (units, rest) = bytes.as_chunks();
    let text = units.iter().copied().map(unit).map(char::from_u32).collect::<Option<_>>();
    text.filter(|_| rest.is_empty()).ok_or_else(|| broken("UTF-32"))
}

fn broken(encoding: &str) -> String {
    format!("has the byte-order mark of {encoding}, but is not valid {encoding}")
}
