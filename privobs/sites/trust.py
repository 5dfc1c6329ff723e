"""Whether a site's certificate verifies. It is judged after the handshake, so that a bad one costs no second."""

import os
from functools import cache

import certifi
from cryptography import x509
from OpenSSL import crypto
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address

from privobs.sites.network import literal_address


def is_trusted(chain: list[bytes], host: str) -> bool:
    """By Mozilla's roots, or those in SSL_CERT_FILE. Unlike a browser, it fetches no missing intermediate."""
    verify_name = verify_certificate_ip_address if literal_address(host) else verify_certificate_hostname
    try:
        verify_name(x509.load_pem_x509_certificate(chain[0]), host)
        own, *others = (crypto.load_certificate(crypto.FILETYPE_PEM, pem) for pem in chain)
        crypto.X509StoreContext(_roots(), own, others).verify_certificate()
    except (CertificateError, VerificationError, crypto.X509StoreContextError, crypto.Error, ValueError, IndexError):
        return False
    return True


@cache
def _roots() -> crypto.X509Store:
    store = crypto.X509Store()
    store.load_locations(os.environ.get("SSL_CERT_FILE") or certifi.where())
    return store
