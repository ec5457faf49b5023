//! Certificate folders.
