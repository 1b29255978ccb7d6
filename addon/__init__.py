"""All that happens to traffic: scope, guard, throttle, store, hints and exports."""
