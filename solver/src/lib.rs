//! Internal to `authlens`.
