package io.letomq.it.bench;

import io.letomq.it.transport.Identity;
import io.letomq.testkit.Ports;
import java.nio.file.Path;

/** A broker's second port. Its key store is also what the clients trust. */
record TlsAcceptor(int port, Path keyStore) {
  static final String PASSWORD = Identity.STORE_PASSWORD;

  static TlsAcceptor withNewKey(Path keyStore) throws Exception {
    return new TlsAcceptor(Ports.free(), Identity.of("broker", null).keyStore(keyStore));
  }
}
