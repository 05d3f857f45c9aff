"""The few nouns that every layer shares, as plain arrays."""
