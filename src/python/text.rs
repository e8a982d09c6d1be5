//! Decodes a Python file as the interpreter would.

use encoding_rs::{Encoding, UTF_8};

use super::Failure;

/// The file's text, with `\n` line ends.
pub fn decode(bytes: &[u8]) -> Result<String, Failure> {
    let unreadable = |reason| Failure::Syntax { line: 1, reason };
    let encoding = match coding_label(bytes) {
        Some(label) => {
            encoding(label).ok_or_else(|| unreadable(format!("unknown encoding {label}")))?
        }
        None => UTF_8,
    };
    let (text, encoding, malformed) = encoding.decode(bytes);
    if malformed {
        return Err(unreadable(format!("it is not valid {}", encoding.name())));
    }
    let has_returns = memchr::memchr(b'\r', text.as_bytes()).is_some();
    Ok(if has_returns { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

/// The label of a `coding:` comment, which PEP 263 allows on the first two lines.
fn coding_label(bytes: &[u8]) -> Option<&str> {
    let lines = bytes.split(|byte| *byte == b'\n').take(2).map(<[u8]>::trim_ascii);
    lines.take_while(|line| line.is_empty() || line.starts_with(b"#")).find_map(|line| {
        let mut after =
            memchr::memmem::find_iter(line, b"coding").map(|at| &line[at + "coding".len()..]);
        let label =
            after.find(|rest| matches!(rest.first(), Some(b':' | b'=')))?[1..].trim_ascii_start();
        let length = label
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
            .count();
        std::str::from_utf8(&label[..length]).ok().filter(|label| !label.is_empty())
    })
}

/// Python spells some labels differently from the Encoding Standard: `latin-1`, `euc_jp`, `utf-8-sig`.
fn encoding(label: &str) -> Option<&'static Encoding> {
    let label = label.to_ascii_lowercase().replace('_', "-");
    let label = match label.as_str() {
        utf8 if utf8.starts_with("utf-8") => "utf-8",
        "latin-1" | "latin" | "iso-latin-1" => "latin1",
        "latin-2" => "latin2",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        "mac-roman" => "macintosh",
        other => other,
    };
    Encoding::for_label(label.as_bytes())
}
