//! From the bytes that a shell saved to JSON.

use super::raw::Raw;

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

/// Decodes UTF-8, or the encoding that a byte-order mark names, and passes the JSON to `read`. An error suggests
/// `export_command` as the way to get a usable file.
pub fn decode_json<T>(
    bytes: &[u8],
    export_command: &str,
    read: impl FnOnce(Raw<'_>) -> Result<T, String>,
) -> Result<T, String> {
    if bytes.starts_with(ZIP_SIGNATURE) {
        return Err("this is a binary plan; turn it into JSON with `terraform show -json PLAN > plan.json`".to_owned());
    }
    let unusable = |what: &str| Err(format!("{what}; make a usable file with `{export_command}`"));
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return unusable("the file is not UTF-8 or UTF-16 text");
    }
    if text.trim().is_empty() {
        return unusable("the file is empty");
    }
    match serde_json::from_str(&text) {
        Ok(json) => read(Raw::new(json)),
        Err(error) if error.is_eof() => unusable("the JSON is cut off"),
        Err(error) => unusable(&format!("this is not JSON (line {})", error.line())),
    }
}
