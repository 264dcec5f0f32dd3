//! Text that looks like that of real requirements, folded as tl folds it.

/// The commonest come first, and are picked most often.
const WORDS: &str = "the a of shall and to is that in for each be with or are when user request \
    application data session token not by as from before any account record access service \
    password stored checked refused within limits encrypted validated logged server client header \
    response input output file key secret policy documented trusted untrusted authentication \
    authorization expired revoked notified administrator component interface message transaction \
    configuration (such as URLs, cookies, identifiers) user's service’s — 128-bit TLS well-known \
    re-authentication retention rate-limited allowlist integrity confidentiality audit";

const LINE_WIDTH: usize = 80;

pub struct Prose {
    random: fastrand::Rng,
    words: Vec<&'static str>,
}

impl Prose {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), words: WORDS.split(' ').collect() }
    }

    pub fn sentence(&mut self, words: usize) -> String {
        let mut pick =
            || self.words[(self.random.f64().powi(2) * self.words.len() as f64) as usize];
        format!("The {}.", (1..words).map(|_| pick()).collect::<Vec<_>>().join(" "))
    }
}

/// A key and its text, on as many lines as that needs.
pub fn folded(key: &str, text: &str) -> String {
    let (mut out, mut line_start) = (format!("{key}:"), 0);
    for word in text.split(' ') {
        if out.len() - line_start > LINE_WIDTH {
            line_start = out.len() + 1;
            out += "\n ";
        }
        out.extend([" ", word]);
    }
    out + "\n"
}
