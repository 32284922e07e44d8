"""All that users call, timed at each size. A module's `measure` gives (work, timing) pairs."""
