"""What the explorer's proxy does when it connects to a server. Every connection stays on loopback."""

import ssl
from base64 import b64encode
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from addon.protocol.policy import Policy
from tests.addon.rig import Rig, site_certificate

# For the proxy's process: a name looks public when it is checked, and is loopback when it is connected to.
REBINDING_DNS = """
import socket
look_up = socket.getaddrinfo
socket.getaddrinfo = lambda host, port, *rest, **options: look_up(
    "127.0.0.1" if port is not None else "93.184.216.34", port, *rest, **options
)
"""


def test_a_name_that_turns_private_gets_no_byte(serve, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(REBINDING_DNS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    private = serve()
    url = f"http://rebound.test:{private.port}/data"
    with Rig.start(tmp_path / "out") as rig:
        rig.run(rig.proxy.arm(Policy(origins=("http://shop.test",), scope=("rebound.test",))))
        assert rig.send(url).status == 502
        assert [(each.outcome, each.reason) for each in rig.received()] == [
            ("lead", "the address is private or link-local")
        ]
        assert private.seen == []
        rig.arm(private, scope=("rebound.test",))
        assert rig.send(url).status == 200


def client_certificate(path):
    key = ec.generate_private_key(ec.SECP256R1())
    name, now, day = x509.Name.from_rfc4514_string("CN=tester"), datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(builder.sign(key, SHA256()).public_bytes(Encoding.PEM) + secret)
    return path


def test_a_client_certificate_is_presented(serve, tmp_path):
    context, authority = site_certificate(tmp_path)
    certificate = client_certificate(tmp_path / "client.pem")
    context.load_verify_locations(certificate)
    context.verify_mode = ssl.CERT_REQUIRED
    site = serve({"/": lambda request: str(request.get_extra_info("peercert")["subject"])}, tls=context)
    with Rig.start(tmp_path / "out", ca_file=authority, client_cert=certificate) as rig:
        rig.arm(site)
        assert rig.send(f"{site.url}/").body.count(b"tester") == 1


def test_an_upstream_proxy_gets_its_password_and_the_log_does_not(serve, tmp_path):
    upstream, site = serve(), serve()
    address = f"http://me:p%40ss@127.0.0.1:{upstream.port}"
    with Rig.start(tmp_path, proxy=address) as rig:
        rig.arm(site)
        assert rig.send(f"{site.url}/a").status == 200
        (record,) = rig.records(site)
    assert upstream.seen[0].headers["Proxy-Authorization"] == f"Basic {b64encode(b'me:p@ss').decode()}"
    assert (record.request.header("proxy-authorization"), site.seen) == ("", [])
