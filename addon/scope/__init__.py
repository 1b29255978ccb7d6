"""Which URLs and network addresses belong to the target."""

from addon.scope.addresses import AddressRules, Resolver, parse_address, resolve
from addon.scope.assets import asset_of
from addon.scope.patterns import Patterns
from addon.scope.pins import Pins
from addon.scope.ports import BAD_PORTS
from addon.scope.rules import Scope, adoptable, check_patterns, registrable_domain, scope_entry
from addon.scope.sign_on import address_of, is_authorization

__all__ = [
    "BAD_PORTS",
    "AddressRules",
    "Patterns",
    "Pins",
    "Resolver",
    "Scope",
    "address_of",
    "adoptable",
    "asset_of",
    "check_patterns",
    "is_authorization",
    "parse_address",
    "registrable_domain",
    "resolve",
    "scope_entry",
]
