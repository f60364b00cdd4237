//! The one place where a file becomes text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::error::{ConfigError, Place};

/// Reads at most `limit` bytes of UTF-8, or of UTF-16 with a byte order mark. Lines end in `\n`.
pub fn read_text(path: &Path, limit: u64) -> Result<String, ConfigError> {
    let place = Place::file(path);
    let mut bytes = Vec::new();
    if let Err(error) = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)) {
        return Err(if error.kind() == io::ErrorKind::NotFound {
            ConfigError {
                missing: true,
                ..ConfigError::new(place, "there is no such file", "check the path.")
            }
        } else {
            let cause = format!("it cannot be read ({})", error.kind());
            ConfigError::new(place, cause, "name a file that this user may read.")
        });
    }
    if bytes.len() as u64 > limit {
        let limit = match limit >> 20 {
            0 => format!("{} KiB", limit >> 10),
            mebibytes => format!("{mebibytes} MiB"),
        };
        let cause = format!("it is larger than the limit of {limit}");
        return Err(ConfigError::new(place, cause, "check that this is the right file, or make it smaller."));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        Some(offset) => {
            let line = text[..offset].matches('\n').count() + 1;
            Err(ConfigError::new(place.at(line), "this is not UTF-8 text", "save the file as UTF-8."))
        }
        None => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read_text(file.path(), 1024)
            .map_err(|error| error.to_string().replace(file.path().to_str().unwrap(), "f"))
    }

    #[test]
    fn a_byte_order_mark_picks_the_encoding() {
        let units = || "\u{feff}Zoë".encode_utf16();
        assert_eq!(read("\u{feff}Zoë".as_bytes()).unwrap(), "Zoë");
        assert_eq!(read(&units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(), "Zoë");
        assert_eq!(read(&units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()).unwrap(), "Zoë");
    }

    #[test]
    fn another_encoding_is_refused_with_its_line_and_never_guessed() {
        assert_eq!(
            read(b"a\nZo\xeb").unwrap_err(),
            "f:2: this is not UTF-8 text.\nFix: save the file as UTF-8."
        );
        assert!(read(b"a\0b\0").unwrap_err().starts_with("f:1: this is not UTF-8"));
    }

    #[test]
    fn every_line_ending_reads_the_same() {
        assert_eq!(read(b"a\r\nb\rc\n").unwrap(), "a\nb\nc\n");
    }

    #[test]
    fn the_limit_is_exact() {
        assert!(read(&[b'a'; 1024]).is_ok());
        assert!(read(&[b'a'; 1025]).unwrap_err().contains("larger than the limit of 1 KiB"));
    }
}
