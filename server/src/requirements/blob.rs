//! git's name for a file's bytes, which tells whether a file equals a committed one.

use sha1::{Digest, Sha1};

use crate::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BlobId(pub(crate) [u8; 20]);

impl BlobId {
    pub(super) fn of(text: &Text) -> Self {
        let header = smol_str::format_smolstr!("blob {}\0", text.bom().len() + text.len());
        let hash = Sha1::new().chain_update(header.as_bytes()).chain_update(text.bom());
        Self(hash.chain_update(text.as_bytes()).finalize().into())
    }
}
