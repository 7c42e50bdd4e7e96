"""A certificate authority of the test's own."""

import ssl

import trustme


class Certificates:
    def __init__(self, folder, host="127.0.0.1"):
        authority = trustme.CA()
        self.authority = folder / "authority.pem"
        self.server = folder / "server.pem"
        authority.cert_pem.write_to_path(self.authority)
        authority.issue_cert(host).private_key_and_cert_chain_pem.write_to_path(self.server)

    def server_context(self):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(self.server)
        return context
