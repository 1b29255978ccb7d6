"""The unit of work and its result, as the frontier and the workers share them."""
