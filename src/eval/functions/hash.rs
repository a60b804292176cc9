//! Hashes of text and of files, and `uuidv5`.

use super::args::{exactly, only};
use crate::eval::value::{Evaluated, Failure, Value};
use base64::prelude::{BASE64_STANDARD, Engine};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use uuid::{Builder, Uuid};

/// The length of a UUID without hyphens, which is its shortest form.
const SHORTEST_UUID: usize = 32;

pub type Hasher = fn(&[u8]) -> String;

pub fn hex<D: Digest>(bytes: &[u8]) -> String {
    D::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn base64<D: Digest>(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(D::digest(bytes))
}

pub fn of_text(args: &[Value], hasher: Hasher) -> Evaluated {
    Ok(hasher(only(args)?.to_text()?.as_bytes()).into())
}

/// The hasher behind a function that hashes a file.
pub fn file_hasher(function: &str) -> Option<Hasher> {
    Some(match function {
        "filemd5" => hex::<Md5>,
        "filesha1" => hex::<Sha1>,
        "filesha256" => hex::<Sha256>,
        "filesha512" => hex::<Sha512>,
        "filebase64sha256" => base64::<Sha256>,
        "filebase64sha512" => base64::<Sha512>,
        _ => return None,
    })
}

pub fn uuid_v5(args: &[Value]) -> Evaluated {
    let [namespace, name] = exactly(args)?;
    let namespace = match namespace.to_text()?.as_str() {
        "dns" => Uuid::NAMESPACE_DNS,
        "url" => Uuid::NAMESPACE_URL,
        "oid" => Uuid::NAMESPACE_OID,
        "x500" => Uuid::NAMESPACE_X500,
        other if other.len() < SHORTEST_UUID => return Err(Failure::Error("this is no UUID namespace")),
        // The engine forgives more than our parser does, such as any two characters in place of braces.
        other => Uuid::try_parse(other).map_err(|_| Failure::Unsure("an unusual UUID namespace"))?,
    };
    let digest: [u8; 20] = Sha1::new().chain_update(namespace).chain_update(name.to_text()?).finalize().into();
    let [first_sixteen @ .., _, _, _, _] = digest;
    Ok(Builder::from_sha1_bytes(first_sixteen).into_uuid().to_string().into())
}
