//! A direct message to one exact recipient.
