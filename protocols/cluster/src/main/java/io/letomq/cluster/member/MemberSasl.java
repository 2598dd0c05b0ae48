package io.letomq.cluster.member;

import io.letomq.core.cluster.MemberLogin;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** The caller's side of {@link MemberLogin}, as a SASL mechanism. */
final class MemberSasl implements SaslClient {
  private final MemberLogin.Exchange exchange;

  MemberSasl(MemberLogin.Exchange exchange) {
    this.exchange = exchange;
  }

  @Override
  public String getMechanismName() {
    return MemberLogin.MECHANISM;
  }

  @Override
  public boolean hasInitialResponse() {
    return true;
  }

  @Override
  public byte[] evaluateChallenge(byte[] challenge) throws SaslException {
    try {
      return exchange.answer(challenge);
    } catch (MemberLogin.NotAMemberException refusal) {
      throw new SaslException("The broker there is no member: " + refusal.getMessage() + ".");
    }
  }

  @Override
  public boolean isComplete() {
    return exchange.isProven();
  }

  @Override
  public byte[] unwrap(byte[] incoming, int offset, int length) {
    throw new IllegalStateException("this mechanism has no security layer");
  }

  @Override
  public byte[] wrap(byte[] outgoing, int offset, int length) {
    throw new IllegalStateException("this mechanism has no security layer");
  }

  @Override
  public @Nullable Object getNegotiatedProperty(String name) {
    return null;
  }

  @Override
  public void dispose() {}
}
