"""Loopback DNS and RDAP servers, so that no test asks a public one."""

import socketserver
import threading

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset
from aiohttp import web

from tests.sites.server import Site

SERVFAIL = "SERVFAIL"


class NameServer(socketserver.UDPServer):
    """`zone` maps a name to its records by type, or to SERVFAIL. Other names do not exist."""

    def __init__(self, zone):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.zone = zone
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def finish_request(self, request, client_address):
        wire, connection = request
        response = dns.message.make_response(dns.message.from_wire(wire))
        question = response.question[0]
        self._answer(response, question.name.to_text().rstrip("."), dns.rdatatype.to_text(question.rdtype))
        connection.sendto(response.to_wire(), client_address)

    def _answer(self, response, name, kind):
        records = self.zone.get(name)
        if records in (None, SERVFAIL):
            response.set_rcode(dns.rcode.SERVFAIL if records else dns.rcode.NXDOMAIN)
        elif kind in records:
            response.answer.append(dns.rrset.from_text(f"{name}.", 60, "IN", kind, records[kind]))
        elif "CNAME" in records:
            self._answer(response, name, "CNAME")
            self._answer(response, records["CNAME"].rstrip("."), kind)


def registration(status="active", expires="2999-01-01", registrar="Example Registrar"):
    card = ["vcard", [["version", {}, "text", "4.0"], ["fn", {}, "text", registrar]]]
    return {
        "objectClassName": "domain",
        "handle": "D1",
        "status": [status],
        "events": [{"eventAction": "expiration", "eventDate": f"{expires}T00:00:00Z"}],
        "entities": [{"objectClassName": "entity", "roles": ["registrar"], "vcardArray": card}],
    }


def rdap_server(domains):
    """Serves .test. `domains` maps a name to its registration, a status or a function. Others give 404."""

    def answer(request):
        record = domains.get(request.path.removeprefix("/domain/"), 404)
        if callable(record):
            return record()
        return web.Response(status=record) if isinstance(record, int) else web.json_response(record)

    site = Site({"*": answer})
    site.routes["/dns.json"] = lambda _: web.json_response({"services": [[["test"], [f"{site.url}/"]]]})
    return site
