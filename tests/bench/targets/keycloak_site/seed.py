"""Keycloak's records, made through its admin API."""

import json

from tests.bench.targets.base import ORIGIN, OTHER_USERNAME, PASSWORD, USERNAME


def fill(client):
    """`client` has the administrator's token."""

    def read(path):
        return json.loads(client.fetch(f"/admin/realms/master/{path}"))

    def write(path, record, method="POST"):
        """Returns the id of the new record."""
        headers = {"Content-Type": "application/json"}
        with client.open(f"/admin/realms/master/{path}", json.dumps(record), headers, method) as answer:
            return answer.headers.get("Location", "").rpartition("/")[2]

    def person(username, first_name):
        return {
            "username": username,
            "email": f"{username}@example.test",
            "firstName": first_name,
            "lastName": "Abbott",
        }

    [admin] = read(f"users?username={USERNAME}")
    write(f"users/{admin['id']}", admin | person(USERNAME, "Ada"), "PUT")
    staff = write("groups", {"name": "staff"})
    write(f"groups/{staff}/children", {"name": "support"})
    write("roles", {"name": "auditor", "description": "Reads reports"})
    password = {"type": "password", "value": PASSWORD}
    account = {"enabled": True, "groups": ["staff"], "credentials": [password]}
    other = write("users", person(OTHER_USERNAME, "Alice") | account)
    write(f"users/{other}/role-mappings/realm", [read("roles/auditor")])

    shop = write("clients", {"clientId": "shop", "redirectUris": ["/shop/*"], "serviceAccountsEnabled": True})
    write(f"clients/{shop}/roles", {"name": "buyer"})
    write("client-scopes", {"name": "orders", "protocol": "openid-connect"})
    write("authentication/flows/browser/copy", {"newName": "shop browser"})
    # The provider is this server itself, so that nothing leads to another host.
    own = f"{ORIGIN}/realms/master/protocol/openid-connect"
    config = {"clientId": "shop", "authorizationUrl": f"{own}/auth", "tokenUrl": f"{own}/token"}
    provider = {"alias": "partner", "providerId": "oidc", "hideOnLogin": True, "config": config}
    write("identity-provider/instances", provider)

    # Peers are lent one token for a whole crawl. The consoles keep their own, which last 60 s.
    [cli] = read("clients?clientId=admin-cli")
    cli["attributes"]["access.token.lifespan"] = "3600"
    write(f"clients/{cli['id']}", cli, "PUT")
