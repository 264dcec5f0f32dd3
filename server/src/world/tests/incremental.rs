//! After any history of changes, a client holds what a fresh run finds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;
use proptest::prelude::{ProptestConfig, Strategy, any, prop};
use proptest::test_runner::{RngSeed, TestRunner};

use super::generate::{self, DECLARATIONS, PROJECTS, REGISTERS, SIGNED_FILE, UIDS, pick};
use super::{Client, fetched, name, pin};
use crate::model::Files;
use crate::requirements::graph::LOCAL;
use crate::requirements::{Baseline, Fetch, History, Record};
use crate::testing::{Memory, ROOT, path, seed_count};

const MOST_STEPS: usize = 80;

/// A client, and all that it has been told apart from the disk.
struct Session {
    rng: Rng,
    client: Client,
    folders: &'static [&'static str],
    buffers: BTreeMap<PathBuf, Arc<str>>,
    fetch: Fetch,
    history: History,
    log: Vec<String>,
}

impl Session {
    fn new(mut rng: Rng) -> Self {
        let folders: &[&str] = if rng.bool() { &["app"] } else { &[""] };
        let mut session = Self {
            rng,
            client: Client::over(Memory::default(), folders),
            folders,
            buffers: BTreeMap::new(),
            fetch: Fetch::Waiting("not yet".into()),
            history: History::Unread,
            log: Vec::new(),
        };
        for project in ["base", ".cache/url", "std", "app"] {
            let items = UIDS[..5].iter().map(|uid| format!("{}/{uid}.yml", home_of(uid)));
            let others = ["throughline.toml", "sr/.register.yml", "int/.register.yml", "docs/a.md"];
            let mut files: Vec<_> = others.map(String::from).into_iter().chain(items).collect();
            files.push(SIGNED_FILE.to_owned());
            if session.rng.u8(..3) == 0 {
                files.push("d/.register.yml".to_owned());
                files.extend(DECLARATIONS.map(|(uid, _)| format!("d/{uid}.yml")));
            }
            for file in files {
                let file = path(&format!("{project}/{file}"));
                let text = session.content(&file);
                session.save(&file, &text);
            }
        }
        for file in ["src/a.py", "app/src/a.py"].map(path) {
            let text = session.content(&file);
            session.save(&file, &text);
        }
        session
    }

    fn any_file(&mut self) -> PathBuf {
        let rng = &mut self.rng;
        let project = if rng.bool() { "app" } else { pick(rng, &PROJECTS) };
        let (register, uid) = (pick(rng, &REGISTERS), pick(rng, &UIDS));
        path(&match rng.u8(..34) {
            28..32 => format!("{}/a.py", pick(rng, &["src", "app", "app/src", "app/sr"])),
            32 => pick(rng, &[".reconcileignore", "app/.reconcileignore"]).to_owned(),
            0..2 => format!("{project}/throughline.toml"),
            2 => format!("{project}/{register}/.register.yml"),
            3..5 => format!("{project}/{}.md", pick(rng, &["docs/a", "docs/deep/b", "notes"])),
            5 => "flowline.toml".to_owned(),
            33 => format!("app/build/deep/{}", pick(rng, &[".register.yml", "SR-1.yml"])),
            6..9 => format!("{project}/{register}/{uid}.{}", pick(rng, &["yml", "yml", "yaml"])),
            9..11 => format!("{project}/{SIGNED_FILE}"),
            11..13 => {
                format!("{project}/d/{}.yml", DECLARATIONS[rng.usize(..DECLARATIONS.len())].0)
            }
            _ => format!("{project}/{}/{uid}.yml", home_of(uid)),
        })
    }

    fn content(&mut self, file: &Path) -> String {
        let (rng, world) = (&mut self.rng, &self.client.world);
        let stamp = |target: &str| {
            let workspace = world.requirements();
            let graph = &workspace.project_of(file).or(workspace.project(&path("app")))?.graph;
            Some(graph.fingerprint(graph.find(LOCAL, target)?).to_string())
        };
        let stem_of = |path: &Path| path.file_stem().unwrap().to_string_lossy().into_owned();
        match &*stem_of(file) {
            "throughline" => generate::config(rng),
            "flowline" => generate::preferences(rng),
            ".register" => generate::manifest(rng, &stem_of(file.parent().unwrap())),
            uid if UIDS.contains(&uid) => generate::item(rng, uid, &stamp),
            ".reconcileignore" => pick(rng, &["src\n", "# none\n", "*.py\n"]).to_owned(),
            _ if file.ends_with("a.py") => generate::code(rng, &stamp),
            "spec" => generate::signed_file(rng),
            stem => generate::declaration(rng, stem).unwrap_or_else(|| generate::document(rng)),
        }
    }

    /// New text for a file: whole, cut short as if half typed, or its own with one line replaced.
    fn revised(&mut self, file: &Path) -> String {
        let (old, new) = (self.client.world.text(file), self.content(file));
        let mut lines: Vec<_> = old.lines().collect();
        match self.rng.u8(..8) {
            0 => new[..self.rng.usize(..=new.len())].to_owned(),
            1..4 if !lines.is_empty() => {
                let at = self.rng.usize(..lines.len());
                lines[at] = new.lines().nth(at).unwrap_or_default();
                lines.join("\n")
            }
            _ => new,
        }
    }

    fn save(&mut self, file: &Path, text: &str) {
        self.log.push(format!("save {}\n{text}", name(file)));
        self.client.write(&name(file), text);
    }

    fn set_buffer(&mut self, file: PathBuf, text: Option<Arc<str>>) {
        self.log.push(format!("buffer {}\n{}", name(&file), text.as_deref().unwrap_or("(closed)")));
        self.client.world.set_buffer(&file, text.clone());
        self.buffers.remove(&file);
        self.buffers.extend(text.map(|text| (file, text)));
    }

    /// Moves or copies a folder, in place of whatever was there.
    fn transfer(&mut self, from: &Path, to: &Path, is_moved: bool) {
        self.log.push(format!("transfer {} to {}, moved: {is_moved}", name(from), name(to)));
        let disk = self.client.disk.clone();
        let read = |file: PathBuf| (disk.read(&file).unwrap(), file);
        let files: Vec<_> = disk.below(from).into_iter().map(read).collect();
        for folder in [to].into_iter().chain(is_moved.then_some(from)) {
            self.client.remove(&name(folder));
        }
        for (text, file) in files {
            self.client.write(&name(&to.join(file.strip_prefix(from).unwrap())), text.as_bytes());
        }
    }

    fn commit(&mut self) {
        self.log.push("commit".to_owned());
        let disk = &self.client.disk;
        let record = |file: PathBuf| {
            let record = Record::read(&file, disk.read(&file).ok()?.as_bytes())?;
            Some((file.into(), record))
        };
        let records = disk.below(&path("app")).into_iter().filter_map(record).collect();
        let config = disk.read(&path("app/throughline.toml")).ok();
        self.history = History::Read(Arc::new(Baseline::new(records, config)));
        self.client.world.set_history(&path("app"), self.history.clone());
    }

    fn step(&mut self) {
        let file = self.any_file();
        match self.rng.u8(..36) {
            0..10 => {
                let text = self.revised(&file);
                self.set_buffer(file, Some(text.into()));
            }
            10..15 => {
                if let Some(open) = self.rng.choice(self.buffers.keys()).cloned() {
                    self.set_buffer(open, None);
                }
            }
            15..18 => {
                self.log.push(format!("remove {}", name(&file)));
                self.client.remove(&name(&file));
            }
            18 => {
                let (other, is_moved) = (self.any_file(), self.rng.bool());
                let [from, to] = [&file, &other].map(|file| file.parent().unwrap());
                if ![from, to].contains(&Path::new(ROOT)) {
                    self.transfer(from, to, is_moved);
                }
            }
            19 => self.commit(),
            20..22 => {
                let is_ready = self.rng.u8(..4) > 0;
                self.fetch =
                    if is_ready { fetched(".cache/url") } else { Fetch::Failed("no".into()) };
                self.log.push(format!("fetch {:?}", self.fetch));
            }
            22..24 => {
                let config = path(&format!("{}/throughline.toml", pick(&mut self.rng, &PROJECTS)));
                let commented = format!("# A comment\n{}", &*self.client.world.text(&config));
                self.set_buffer(config, Some(commented.into()));
            }
            24 => self.save(&path("app/build/deep/log"), ""),
            25 => {
                self.log.push("remove app/build".to_owned());
                self.client.remove("app/build");
            }
            _ => {
                let text = self.revised(&file);
                self.save(&file, &text);
            }
        }
    }

    fn check_against_fresh(&mut self) {
        let mut fresh = Client::unsettled(self.client.disk.clone(), self.folders);
        for (file, text) in &self.buffers {
            fresh.world.set_buffer(file, Some(text.clone()));
        }

        for client in [&mut self.client, &mut fresh] {
            client.world.settle();
            if client.world.requirements().pins().next().is_some() {
                client.world.set_fetch(pin(), self.fetch.clone());
            }
            let app = client.world.requirements().project(&path("app"));
            if app.is_some_and(|project| project.awaits_history()) {
                client.world.set_history(&path("app"), self.history.clone());
            }
            client.refresh();
        }
        for file in self.client.held.keys().chain(fresh.held.keys()) {
            let [live, wanted] = [&self.client, &fresh].map(|client| client.held.get(file));
            assert!(
                live == wanted,
                "{}\n\n{file:?}\nheld: {:#?}\nfresh: {:#?}",
                self.log.join("\n# "),
                told(live),
                told(wanted)
            );
        }
        assert_eq!(self.client.world.notes(), fresh.world.notes());
        self.log.push("compared".to_owned());
    }
}

fn home_of(uid: &str) -> &'static str {
    if uid.starts_with("INT") { "int" } else { "sr" }
}

fn told(findings: Option<&Vec<crate::world::Judged>>) -> Vec<String> {
    let describe = |(root, finding): &crate::world::Judged| {
        let crate::model::Finding { rule, span, message, related, .. } = finding;
        format!("{} {} {span:?} {message} {related:?}", name(root), rule.code)
    };
    findings.into_iter().flatten().map(describe).collect()
}

/// Each step has a seed of its own, so that a failing history can be shrunk by dropping steps.
#[test]
fn a_client_that_asks_only_about_stale_files_holds_what_a_fresh_run_finds() {
    let seed = || any::<u64>().no_shrink();
    let is_compared = prop::bool::weighted(0.7);
    let histories = (seed(), prop::collection::vec((seed(), is_compared), 0..MOST_STEPS));
    let config = ProptestConfig {
        cases: seed_count(16),
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let outcome = TestRunner::new(config).run(&histories, |(start, steps)| {
        let mut session = Session::new(Rng::with_seed(start));
        session.check_against_fresh();
        for (seed, is_compared) in steps {
            session.rng = Rng::with_seed(seed);
            session.step();
            if is_compared {
                session.check_against_fresh();
            }
        }
        session.check_against_fresh();
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}
