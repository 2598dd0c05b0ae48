package io.letomq.it.bench;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;

/** A session that works in one XA branch after another, and commits each in two phases. */
final class XaBranches {
  /** Messages in each branch. */
  static final int SIZE = 10;

  private static final AtomicLong NUMBERS = new AtomicLong();

  final Session session;
  private final XAResource resource;
  private Xid branch;

  XaBranches(Connection connection) throws JMSException, XAException {
    XASession xa = ((XAConnection) connection).createXASession();
    session = xa;
    resource = xa.getXAResource();
    begin();
  }

  void commit() throws XAException {
    resource.end(branch, XAResource.TMSUCCESS);
    resource.prepare(branch);
    resource.commit(branch, false);
    begin();
  }

  private void begin() throws XAException {
    byte[] id = ByteBuffer.allocate(Long.BYTES).putLong(NUMBERS.incrementAndGet()).array();
    branch = new XidImpl(new byte[] {1}, 1, id);
    resource.start(branch, XAResource.TMNOFLAGS);
  }
}
