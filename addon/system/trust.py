"""The certificate authorities that Gillnet trusts."""

import re
import ssl
from pathlib import Path

import certifi

_CERTIFICATE = re.compile(rb"-----BEGIN [A-Z0-9 ]*CERTIFICATE-----[^-]+-----END [A-Z0-9 ]*CERTIFICATE-----")


def trusted_bundle(extra: str | None = None) -> bytes:
    """Mozilla's, the system's or else those of SSL_CERT_FILE, and those in the file `extra`; as PEM."""
    files = filter(None, (certifi.where(), ssl.get_default_verify_paths().cafile, extra))
    found = (pem for file in files for pem in _CERTIFICATE.findall(Path(file).read_bytes()))
    return b"\n".join(dict.fromkeys(found)) + b"\n"


def trusted_folder() -> str | None:
    """The system's folder of authorities, or else SSL_CERT_DIR."""
    return ssl.get_default_verify_paths().capath
