//! How a mention is written, so that it wakes its target and nobody else.
