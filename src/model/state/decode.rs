//! From the bytes that a shell saved to JSON.

use super::raw::Raw;

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

/// Reads UTF-8, or whatever a byte-order mark names. The error names `export_command` as the way out.
pub fn decode_json<T>(
    bytes: &[u8],
    export_command: &str,
    read: impl FnOnce(Raw<'_>) -> Result<T, String>,
) -> Result<T, String> {
    if bytes.starts_with(ZIP_SIGNATURE) {
        return Err("this is a binary plan; turn it into JSON with `terraform show -json PLAN > plan.json`".to_owned());
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let what = match serde_json::from_str(&text) {
        _ if malformed => "the file is not UTF-8 or UTF-16 text".to_owned(),
        Ok(json) => return read(Raw::new(json)),
        Err(_) if text.trim().is_empty() => "the file is empty".to_owned(),
        Err(error) if error.is_eof() => "the JSON is cut off".to_owned(),
        Err(error) => format!("this is not JSON (line {})", error.line()),
    };
    Err(format!("{what}; make a usable file with `{export_command}`"))
}
