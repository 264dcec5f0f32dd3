//! git's name for a file's bytes, which tells whether a file equals a committed one.

use sha1::{Digest, Sha1};

use crate::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BlobId(pub(crate) [u8; 20]);

impl BlobId {
    pub(super) fn of(text: &Text) -> Self {
        Self::of_parts(text.bom(), text.as_bytes())
    }

    /// The name that a file with CRLF has in a repository that stores it with LF.
    pub(super) fn with_lf(text: &Text) -> Option<Self> {
        let bytes = text.as_bytes();
        memchr::memchr(b'\r', bytes)?;
        let (mut stored, mut copied) = (Vec::with_capacity(bytes.len()), 0);
        for at in memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) == Some(&b'\n')) {
            stored.extend_from_slice(&bytes[copied..at]);
            copied = at + 1;
        }
        stored.extend_from_slice(&bytes[copied..]);
        Some(Self::of_parts(text.bom(), &stored))
    }

    fn of_parts(bom: &str, body: &[u8]) -> Self {
        let header = smol_str::format_smolstr!("blob {}\0", bom.len() + body.len());
        let hash = Sha1::new().chain_update(header.as_bytes()).chain_update(bom);
        Self(hash.chain_update(body).finalize().into())
    }
}
