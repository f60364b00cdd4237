//! Nothing lost and nothing twice, whatever a provider does.
