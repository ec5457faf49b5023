//! The nodes file of Stellar, or of another federated network, as `.auth` text over `std/stellar`.
//!
//! `network` and `organizations` read the files, and `trust` finds the network's structure. `parties` declares the
//! principals, and `halt` and `fork` the outcomes, all through `author`.

mod author;
mod fork;
mod halt;
mod network;
mod organizations;
mod parties;
mod quorum_set;
mod trust;
mod warnings;

use authlens_grammar::Failure;
use authlens_grammar::source::Sources;
use authlens_grammar::write::Notes;

use crate::Imported;
use crate::json::{Json, add_file};
use network::Network;
use trust::Trust;

/// A name and its content.
pub type File = (String, Vec<u8>);

/// Turns a nodes file into a model. With an organisations file, each organisation stands for its nodes.
pub fn import(nodes: File, organizations: Option<File>) -> Result<Imported, Failure> {
    let mut sources = Sources::default();
    let mut add = |(name, bytes): File| add_file(&mut sources, &name, bytes);
    let (nodes, organizations) = (add(nodes), organizations.map(add).transpose());
    Imported::by(sources, |sources, assumptions| {
        let network = Network::read(Json::of(sources, nodes?)?)?;
        let organizations =
            organizations?.map(|file| organizations::read(Json::of(sources, file)?, &network)).transpose()?;
        let trust = Trust::of(&network);
        warnings::about_nodes(&network, &trust, assumptions);
        if let Some(organizations) = &organizations {
            warnings::about_organizations(&network, &trust, organizations, assumptions);
        }

        let mut author = parties::declare(sources, &network, &trust, &organizations.unwrap_or_default());
        halt::declare(&mut author, &trust);
        fork::declare(&mut author, &trust);
        author.writer.blank_line();
        let doc = Some("No one node, or with organisations no one of those, can halt or fork the network.");
        author.writer.code("assert two_parties: * needs 2 of everyone", &[], &Notes { doc, origin: None });
        Ok(author.writer)
    })
}
