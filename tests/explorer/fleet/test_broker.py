import asyncio
import subprocess

import pytest

from explorer.errors import UserError
from explorer.fleet.status import survey
from tests.fleets import PASSWORD, free_port, running_fleet


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("redis"), free_port()
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = (
        "--tls-port",
        port,
        "--tls-cert-file",
        certificate,
        "--tls-key-file",
        key,
        "--tls-auth-clients",
        "no",
    )
    with running_fleet(folder, *tls) as started:
        started.secure_url, started.certificate = f"rediss://:{PASSWORD}@127.0.0.1:{port}", certificate
        yield started


def refusal(url):
    with pytest.raises(UserError) as caught:
        asyncio.run(survey(url))
    assert "s3cret" not in str(caught.value)
    return str(caught.value)


def test_tls_needs_a_trusted_certificate(fleet):
    assert asyncio.run(survey(f" {fleet.secure_url}?ssl_ca_certs={fleet.certificate}\n")).workers == []
    assert "not trusted" in refusal(fleet.secure_url)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("redis://:s3cret-but-wrong@127.0.0.1:{port}", "password"),
        ("redis://127.0.0.1:{port}", "password"),
        ("redis://127.0.0.1:{port}?password=s3cret", "password"),
        ("redis://:s3cret/half@127.0.0.1:{port}", "percent-encoded"),
        ("redis://:s3cret#half@127.0.0.1:{port}", "percent-encoded"),
        ("http://:s3cret@127.0.0.1:{port}", "must look like"),
        ("redis://:s3cret@127.0.0.1:{port}?colour=red", "option"),
        ("", "--queue"),
    ],
)
def test_a_bad_address_is_explained_without_its_password(fleet, url, cause):
    assert cause in refusal(url.format(port=fleet.port))
