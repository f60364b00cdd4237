//! Making and comparing what nobody may guess.

use crate::domain::base::ids::NoticeId;
use crate::domain::base::text::digest;

/// Digests are compared, so that neither the length nor the time taken gives anything away.
pub fn same_secret(given: &str, real: &str) -> bool {
    aws_lc_rs::constant_time::verify_slices_are_equal(digest(given).as_bytes(), digest(real).as_bytes())
        .is_ok()
}

pub fn new_notice_id() -> NoticeId {
    random_text(16).into()
}

/// Lower-case letters and digits that nobody can guess.
pub fn random_text(length: usize) -> String {
    const ALPHABET: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyz234567";
    let mut bytes = vec![0; length];
    aws_lc_rs::rand::fill(&mut bytes).expect("the operating system has randomness");
    bytes.into_iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect()
}
