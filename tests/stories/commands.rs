//! What people and Stands can say to Standcall in chat.
