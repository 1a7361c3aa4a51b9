"""OAuth for assistants that take no fixed token. The SDK speaks the protocol."""
