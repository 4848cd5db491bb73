//! Which folder is the brain, where its state is kept, and what else it reads.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brain_base::{Context, Error, Result, files};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Origin, Sources, keys, moving, settings};

pub(crate) const STATE_FOLDER: &str = ".brain";
/// The list of a brain's connectors. It alone marks a folder that brainiphy made.
pub const REGISTRY_FILE: &str = "connectors/registry.yaml";

#[derive(Debug, Clone)]
pub struct Location {
    root: PathBuf,
    state: PathBuf,
    /// Where the state goes when it cannot or should not be in the folder.
    outside: PathBuf,
    sources: Arc<Sources>,
}

impl Location {
    /// The brain in `folder`, which need not be one yet. `home` is this user's folder for brain's own data.
    pub fn at(folder: &Path, home: &Path) -> Result<Self> {
        let root = folder.canonicalize().map_err(|error| {
            Error::failed(format!("cannot open {}: {error}", folder.display()))
                .hint("check the path, and that its drive is mounted")
        })?;
        if !root.is_dir() {
            return Err(Error::failed(format!("{} is a file", folder.display())).hint("name the folder that holds it"));
        }
        let outside = outside_folder(&root, home);
        let inside = root.join(STATE_FOLDER);
        let unfit = !is_writable(if inside.exists() { &inside } else { &root }) || is_on_network(&root);
        let state = if unfit || outside.exists() { outside.clone() } else { inside };
        Ok(Self { root, state, outside, sources: Arc::default() })
    }

    /// The nearest brain at or above `folder`.
    pub fn find(folder: &Path, home: &Path) -> Result<Option<Self>> {
        let start = Self::at(folder, home)?.root;
        let is_brain = |folder: &&Path| {
            folder.join(settings::FILE).is_file()
                || folder.join(STATE_FOLDER).is_dir()
                || folder.join(REGISTRY_FILE).is_file()
                || outside_folder(folder, home).is_dir()
        };
        start.ancestors().find(is_brain).map(|root| Self::at(root, home)).transpose()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Sixteen hex digits that stand for this folder.
    pub fn key(&self) -> String {
        key(&self.root)
    }

    /// The same brain with these sources. A sync removes from the index any source that its location lacks.
    #[must_use]
    pub fn with_sources(&self, sources: Sources) -> Self {
        Self { sources: Arc::new(sources), ..self.clone() }
    }

    /// The same brain, for a sync that may run these converters.
    #[must_use]
    pub fn with_converters(&self, converters: crate::Runnable) -> Self {
        self.with_sources(Sources { converters, ..self.sources().clone() })
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The file behind an item, unless its source is not a folder that can be read now.
    pub fn file(&self, path: &str) -> Option<PathBuf> {
        let (source, within) = keys::split_source(path);
        let Some(name) = source else { return Some(self.root.join(within)) };
        match &self.sources.get(name)?.origin {
            Origin::Folder { root, .. } => Some(root.join(within)),
            _ => None,
        }
    }

    /// The folder that holds the index.
    pub fn state(&self) -> &Path {
        &self.state
    }

    pub fn is_outside(&self) -> bool {
        self.state == self.outside
    }

    /// Whether changes can be made from other machines, of which this one hears nothing.
    pub fn is_on_network(&self) -> bool {
        is_on_network(&self.root)
    }

    /// Keeps the state out of the folder from now on. The index is derived again; all else moves.
    pub fn move_outside(&mut self) -> Result<()> {
        if self.is_outside() {
            return Ok(());
        }
        let inside = std::mem::replace(&mut self.state, self.outside.clone());
        if !inside.exists() {
            return self.prepare();
        }
        let _locks = moving::lock_all(&inside)?;
        let moved = moving::copy_lasting(&inside, &self.outside).and_then(|()| fs::remove_dir_all(&inside));
        moved.context(|| format!("cannot move the index to {}", self.outside.display()))
    }

    /// The same brain, wherever its state is now. Another process may have moved it.
    #[must_use]
    pub fn current(&self) -> Self {
        let state = if self.outside.exists() { &self.outside } else { &self.state };
        Self { state: state.clone(), ..self.clone() }
    }

    /// Makes the folder a brain, if it is not one.
    pub fn prepare(&self) -> Result<()> {
        if self.is_prepared() {
            return Ok(());
        }
        let inside = self.root.join(STATE_FOLDER);
        if !self.is_outside() && self.outside.exists() {
            return Err(Error::failed("the index has just been moved out of its folder").hint("try again"));
        }
        // A folder that has become read-only must not forget who was erased, or all else that it has been told.
        if !self.state.exists() && !inside.is_symlink() && fs::read_dir(&inside).is_ok() {
            moving::copy_lasting(&inside, &self.state).context(|| format!("cannot copy {}", inside.display()))?;
        }
        // The index quotes files that other users may not be allowed to read.
        files::create_private(&self.state).context(|| format!("cannot create {}", self.state.display()))?;
        if !self.is_outside() {
            settings::create(&self.root)?;
        }
        files::write_atomically(&self.state.join(".gitignore"), b"*\n")
    }

    pub fn is_prepared(&self) -> bool {
        self.state.join(".gitignore").exists()
    }

    /// Held by whoever changes the state.
    pub(crate) fn lock_file(&self) -> PathBuf {
        self.state.join(LOCK_FILE)
    }
}

pub(crate) const LOCK_FILE: &str = "lock";

fn outside_folder(root: &Path, home: &Path) -> PathBuf {
    let name: String = root.file_name().unwrap_or_default().to_string_lossy().chars().take(40).collect();
    home.join("indexes").join(format!("{name}-{}", key(root)))
}

fn key(root: &Path) -> String {
    format!("{:016x}", xxh3_64(root.as_os_str().as_encoded_bytes()))
}

#[cfg(unix)]
fn is_writable(folder: &Path) -> bool {
    // Root passes the first test everywhere, but a folder marked read-only is meant to stay as it is.
    rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok()
        && fs::metadata(folder).is_ok_and(|metadata| !metadata.permissions().readonly())
}

#[cfg(not(unix))]
fn is_writable(folder: &Path) -> bool {
    tempfile::tempfile_in(folder).is_ok()
}

/// SQLite's locks and memory maps are not safe on these file systems. The numbers are those of `statfs(2)`.
#[cfg(target_os = "linux")]
fn is_on_network(folder: &Path) -> bool {
    const NFS: u32 = 0x6969;
    const SMB: [u32; 3] = [0x517b, 0xff53_4d42, 0xfe53_4d42];
    const FUSE: u32 = 0x6573_5546;
    const PLAN_9: u32 = 0x0102_1997;
    const AFS: u32 = 0x5346_414f;
    const CEPH: u32 = 0x00c3_6400;
    rustix::fs::statfs(folder).is_ok_and(|system| {
        let kind = system.f_type as u32;
        SMB.contains(&kind) || [NFS, FUSE, PLAN_9, AFS, CEPH].contains(&kind)
    })
}

#[cfg(target_os = "macos")]
fn is_on_network(folder: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(folder).is_ok_and(|system| system.f_flags & MNT_LOCAL == 0)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn is_on_network(folder: &Path) -> bool {
    folder.to_string_lossy().starts_with(r"\\?\UNC\")
}
