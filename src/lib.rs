//! authlens
