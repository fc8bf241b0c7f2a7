//! Tests through the public interface.
mod reading;
mod styles;
