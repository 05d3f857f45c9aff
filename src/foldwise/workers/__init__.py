"""Long-lived, single-threaded processes that run one call at a time, so that a crash harms no other."""
